use ridgepair_core::{Direction, Minutia, Point};
use ridgepair_io::Resolution;
use ridgepair_io::minutiae::{Format, read, write};

pub const SIZE: [usize; 2] = [300, 400];

/// One minutia at (258, 10), pointing up, as each format's definition has it.
pub const FILES: [(Format, &[u8]); 3] = [
    (
        Format::Iso,
        b"FMR\0 20\0\0\0\0\x24\0\0\x01\x2c\x01\x90\0\xc5\0\xc5\x01\0\0\0\x50\x01\
          \x01\x02\0\x0a\x40\x50\0\0",
    ),
    (
        Format::Ansi378,
        b"FMR\0 20\0\0\x26\x01\x03\0\0\0\0\x01\x2c\x01\x90\0\xc5\0\xc5\x01\0\0\0\x50\x01\
          \x01\x02\0\x0a\x2d\x50\0\0",
    ),
    (Format::Xyt, b"258 390 270 80\n"),
];

#[test]
fn each_format_is_written_and_read_as_defined() {
    let (position, direction) = (Point::new(258.0, 10.0), Direction::new(-90f32.to_radians()));
    let minutia = Minutia { position, direction, reliability: 0.8 };
    for (format, bytes) in FILES {
        assert_eq!(write(&[minutia], SIZE, Resolution::square(500.0), format).unwrap(), bytes);
        let [found] = read(bytes, SIZE).unwrap()[..] else { panic!("{format:?}") };
        assert_eq!((found.position, found.reliability), (position, 0.8));
        assert!(found.direction.angular_distance(direction) < 1e-4, "{format:?}");
    }
}

#[test]
fn zero_padding_after_a_record_is_ignored() {
    for (format, bytes) in &FILES[..2] {
        for padding_length in [1, 2, 500] {
            let mut padded = [bytes, &vec![0; padding_length][..]].concat();
            assert_eq!(read(&padded, SIZE).unwrap(), read(bytes, SIZE).unwrap(), "{format:?}");
            padded.push(1);
            assert!(read(&padded, SIZE).is_err(), "{format:?}");
        }
    }
}

#[test]
fn an_angle_just_short_of_a_turn_is_written_as_zero() {
    let minutia =
        Minutia { position: Point::default(), direction: Direction::new(0.001), reliability: 1.0 };
    let record = write(&[minutia], SIZE, Resolution::square(500.0), Format::Ansi378).unwrap();
    assert_eq!(record[34], 0);
}

#[test]
fn errors_name_their_cause() {
    let cases: [(&[u8], _, _); 5] = [
        (FILES[0].1, [600, 800], "of a 300×400 image, but this one is 600×800"),
        (&FILES[1].1[..36], SIZE, "truncated"),
        (b"FMR\x00030\0", SIZE, "ISO's of 2005"),
        (b"1 2 3\r\n\r\n1 2 nan\r\n", SIZE, "line 3"),
        (b"\n", SIZE, "empty"),
    ];
    for (bytes, size, cause) in cases {
        let message = read(bytes, size).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
