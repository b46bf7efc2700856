//! A small stroke font, so that simulated type needs no font file.

use rand::seq::IndexedRandom;
use ridgepair_core::{Complex32, Point};

use crate::Plane;
use crate::noise::Rng;
use crate::pen::Pen;

/// Strokes are separated by spaces; each is a run of points `xy`, on a grid 4 wide and 6 high.
const GLYPHS: [&str; 44] = [
    "062046 1434",
    "06003041423303 3344453606",
    "4130100105163645",
    "00062645412000",
    "40000646 0333",
    "400006 0333",
    "41301001051636454323",
    "0006 4046 0343",
    "1030 2026 1636",
    "3035261605",
    "0006 400346",
    "000646",
    "0600244046",
    "06004640",
    "100105163645413010",
    "06003041423303",
    "06003041423303 2346",
    "413010010213334445361605",
    "0040 2026",
    "000516364540",
    "002640",
    "0016223640",
    "0046 4006",
    "002340 2326",
    "00400646",
    "112026",
    "01103041420646",
    "01103041423323 334445361605",
    "36300444",
    "400003324345361605",
    "004016",
    "1302011030414233130405163645443313",
    "12324346 4414051646",
    "0006 0312324345361605",
    "4332120305163645",
    "04444332120305163645",
    "0206 0312324346",
    "0006 0312324346",
    "2226 2020",
    "120305163645433212",
    "1216 132242",
    "423212031434453606",
    "20253646 1242",
    "0205163645 4246",
];

/// How a line of type is set.
pub(crate) struct Face {
    pub pen: Pen,
    /// One grid unit along the line.
    pub right: Complex32,
    /// One grid unit down a letter.
    pub down: Complex32,
    /// Grid units from one letter to the next.
    pub advance: f32,
    pub serifs: bool,
}

impl Face {
    /// Sets `letters` random letters and spaces, from `origin`.
    pub fn write(&self, plane: &mut Plane, origin: Point, letters: usize, rng: &mut Rng) {
        let reach = 8.0 * self.down.norm().max(self.right.norm());
        let visible = |place: f32, length: usize| place > -reach && place < length as f32 + reach;
        for letter in 0..letters {
            let corner = origin.translated(self.right * (letter as f32 * self.advance));
            if !(visible(corner.x, plane.ncols()) && visible(corner.y, plane.nrows()))
                || crate::noise::Draw::chance(rng, 0.14)
            {
                continue;
            }
            for stroke in GLYPHS.choose(rng).unwrap_or(&"").split(' ') {
                let place = |[x, y]: [u8; 2]| {
                    corner.translated(
                        self.right * f32::from(x - b'0') + self.down * f32::from(y - b'0'),
                    )
                };
                let points = stroke.as_bytes().as_chunks().0;
                points
                    .windows(2)
                    .for_each(|ends| self.pen.line(plane, place(ends[0]), place(ends[1])));
                for &end in points.first().into_iter().chain(points.last()).filter(|_| self.serifs)
                {
                    let thin = Pen { width: self.pen.width / 2.0, ..self.pen };
                    thin.line(
                        plane,
                        place(end).translated(self.right * -0.8),
                        place(end).translated(self.right * 0.8),
                    );
                }
            }
        }
    }
}
