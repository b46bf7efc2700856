//! The readers against NIST's reference files and public prints, in the folder `RIDGEPAIR_DATA`.

#[path = "files/transactions.rs"]
mod transactions;

use std::path::{Path, PathBuf};

use ridgepair_core::{Direction, Minutia, Point};
use ridgepair_io::ansi_nist::{self, Annotation, Kind, Mirrored};
use ridgepair_io::minutiae::{self, Format, Record};
use ridgepair_io::{Resolution, Scan, decode, manifest, read_file};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("RIDGEPAIR_DATA").expect("RIDGEPAIR_DATA is set")).join(path)
}

fn open(path: &Path) -> Scan {
    let scan = read_file(path).and_then(|bytes| decode(&bytes));
    scan.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn levels(scan: &Scan) -> Vec<u8> {
    scan.pixels.iter().map(|value| (value * 255.0).round() as u8).collect()
}

/// What rounding can explain: 99.9% of pixels equal, and none off by more than 1.
fn conforms(ours: &[u8], theirs: &[u8]) -> bool {
    let errors = ours.iter().zip(theirs).map(|(a, &b)| a.abs_diff(b)).filter(|&error| error > 0);
    ours.len() == theirs.len()
        && errors.clone().count() * 1000 <= ours.len()
        && errors.max() <= Some(1)
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn wsq_decodes_as_the_references_do() {
    let folder = std::fs::read_dir(data("formats/wsq")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wsq"));
    assert!(paths.len() >= 7);
    for path in paths {
        let (ours, theirs) = (open(&path), open(&path.with_extension("decoded.webp")));
        assert_eq!(ours.pixels.dim(), theirs.pixels.dim());
        assert!(conforms(&levels(&ours), &levels(&theirs)), "{}", path.display());
    }
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn jpeg_2000_decodes_as_openjpeg_does() {
    let scan = open(&data("formats/jpeg2000/print-1000ppi.jp2"));
    assert_eq!(scan.ppi, Some(Resolution::square(1000.0)));
    let checksum: u64 = levels(&scan).into_iter().zip(1..).map(|(a, n)| u64::from(a) * n).sum();
    assert_eq!(checksum, 48_045_998_904_842);
    let print = scan.to_print(Resolution::square(1000.0)).unwrap();
    assert_eq!((print.width(), print.height()), (454, 504));
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn every_transaction_gives_its_fingers_and_latents() {
    let card: &[u8] = &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 11];
    // The positions of the fingers and of the latents, and the skipped types.
    type Codes<'a> = &'a [u8];
    let cases: [(&str, Codes, Codes, Codes); 14] = [
        ("type-13-14-latent-match.an2", &[8], &[8], &[]),
        ("type-13-tip-eji-wsq.an2", &[], &[19; 5], &[]),
        ("type-14-amp-nqm-utf8.an2", &[], &[], &[14; 3]),
        ("type-14-tpcard-nqm.an2", card, &[], &[14; 2]),
        ("type-15-palms.an2", &[], &[], &[15; 2]),
        ("type-4-14-slaps.an2", &[], &[], &[4, 4, 14]),
        ("type-4-tpcard.an2", card, &[], &[4; 2]),
        ("type-7-latent.an2", &[], &[8], &[]),
        ("type-8-sig.an2", &[], &[], &[8]),
        ("type-9-13-9-14-m1.an2", &[8], &[8], &[]),
        ("type-9-13-std.an2", &[], &[8], &[]),
        ("type-9-4-iafis.an2", &[8], &[], &[]),
        ("type9-13.an2k", &[], &[19], &[]),
        ("type9-efs.an2k", &[], &[], &[9; 8]),
    ];
    for (name, fingers, latents, skipped) in cases {
        let bytes = read_file(&data("formats/ansi-nist").join(name)).unwrap();
        assert!(ansi_nist::is_transaction(&bytes), "{name}");
        let parsed = ansi_nist::parse(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        for (kind, expected) in [(Kind::Reference, fingers), (Kind::Latent, latents)] {
            let images = parsed.images.iter().filter(|image| image.kind == kind);
            let positions: Vec<_> = images.map(|image| image.position.unwrap()).collect();
            assert_eq!(positions, expected, "{name}");
        }
        let types: Vec<_> = parsed.skipped.iter().map(|record| record.record_type).collect();
        assert_eq!(types, skipped, "{name}");

        for image in &parsed.images {
            assert_eq!(image.ppi, Some(Resolution::square(500.0)), "{name}");
            let ours = levels(&decode(&image.bytes).unwrap());
            let is_right = match wsq_codec::decode(&image.bytes) {
                Ok(theirs) => conforms(&ours, &theirs.pixels),
                Err(_) => image.bytes.starts_with(b"P5") && image.bytes.ends_with(&ours),
            };
            assert!(is_right, "{name}, IDC {}", image.idc);
        }
    }
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn the_benchmarks_manifests_lead_to_their_images() {
    let gallery = manifest::read_references(&data("latent-bench/gallery.csv")).unwrap();
    let probes = manifest::read_probes(&data("latent-bench/probes.csv")).unwrap();
    let sensor = manifest::read_references(&data("fvc2002-b/DB2_B.csv")).unwrap();
    assert_eq!((gallery.len(), probes.len(), sensor.len()), (397, 240, 80));
    assert!(
        probes
            .iter()
            .all(|probe| gallery.iter().any(|print| Some(&print.id) == probe.mate.as_ref()))
    );
    assert_eq!(sensor[0].ppi, Some(569.0));
    for path in [&gallery[0].path, &probes[0].path, &sensor[0].path] {
        assert!(open(path).pixels.len() > 10_000);
    }
}

fn annotations(bytes: &[u8]) -> Vec<Annotation> {
    let images = ansi_nist::parse(bytes).unwrap().images;
    images.into_iter().flat_map(|image| image.annotations).collect()
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn the_m1_legacy_and_iafis_blocks_of_one_image_agree() {
    let read = |name| annotations(&read_file(&data("formats/ansi-nist").join(name)).unwrap());
    let others = [read("type-9-13-std.an2"), read("type-9-4-iafis.an2")].concat();
    for (m1, other) in read("type-9-13-9-14-m1.an2").iter().zip(others) {
        assert_eq!((m1.minutiae.len(), other.minutiae.len()), (48, 48));
        for (a, b) in m1.minutiae.iter().zip(&other.minutiae) {
            assert!(a.position.distance(b.position) < 1.5, "{a:?} {b:?}");
            assert!(a.direction.angular_distance(b.direction).to_degrees() < 2.1, "{a:?} {b:?}");
        }
    }
}

/// The sample has no images, so its geometry is checked against itself.
#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn extended_features_lie_in_their_regions_and_flow_around_their_cores() {
    let file = read_file(&data("formats/ansi-nist/type9-efs.an2k")).unwrap();
    // At this resolution a pixel is the block's own unit.
    let image = transactions::tagged(13, "6:1 7:1 8:2 9:1000 10:1000", Some(&[0]));
    let records = file.split_inclusive(|&byte| byte == 0x1C).skip(1).enumerate();
    let records =
        records.flat_map(|(idc, bytes)| [(idc, (9, bytes.to_vec())), (idc, image.clone())]);
    let found = annotations(&transactions::numbered(&records.collect::<Vec<_>>()));
    let counts: Vec<_> = found.iter().map(|marked| marked.minutiae.len()).collect();
    assert_eq!(counts, [60, 35, 68, 37, 54, 48, 53, 59]);
    assert!(found[0].light_ridges && found[0].mirrored == Mirrored::Yes);

    // Field 9.320 plus the region's offset. A core points down its finger.
    let cores =
        [(0, 5376.0, 746.0, 223f32), (2, 2569.0, 1371.0, 347.0), (5, 6091.0, 2670.0, 223.0)];
    for (index, x, y, degrees) in cores {
        let (core, down) = (Point::new(x, y), Direction::new(-degrees.to_radians()));
        let Annotation { region, orientation, minutiae, .. } = &found[index];
        let upright = down + orientation.unwrap().0;
        assert!((upright.radians().to_degrees() - 90.0).abs() < 20.0, "{index}");

        let bounds = ridgepair_core::Bounds::from_points(region.clone().unwrap()).unwrap();
        let inside = |Minutia { position: Point { x, y }, .. }: &Minutia| {
            (bounds.low.x..=bounds.high.x).contains(x) && (bounds.low.y..=bounds.high.y).contains(y)
        };
        assert!(minutiae.iter().all(inside), "{index}");
        // Above a core, ridges arch over it.
        let outward =
            |minutia: &Minutia| Direction::from_vector(minutia.position.relative_to(core));
        let above = minutiae.iter().filter(|minutia| outward(minutia).angular_distance(down) > 2.0);
        let radial =
            above.map(|minutia| (outward(minutia) - minutia.direction).unit_vector().re.abs());
        let radial: Vec<f32> = radial.collect();
        let mean = radial.iter().sum::<f32>() / radial.len() as f32;
        assert!(radial.len() >= 5 && mean < 0.35, "{index}: {radial:?}");
    }
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn minutia_records_are_written_as_the_samples_are() {
    let samples = [
        ("101_1.iso", Format::Iso, 28, &[25][..]),
        ("101_2.iso", Format::Iso, 28, &[16]),
        ("iso19794p2v2005-sample.dat", Format::Iso, 28, &[27, 22]),
        ("ansi378v2004-sample.dat", Format::Ansi378, 30, &[27, 22]),
    ];
    for (name, format, start, counts) in samples {
        let theirs = read_file(&data("formats/minutiae").join(name)).unwrap();
        let Record { size, ppi, views } = Record::parse(&theirs).unwrap();
        assert_eq!(views.iter().map(Vec::len).collect::<Vec<_>>(), counts, "{name}");
        assert_eq!(ppi, Some(Resolution::square(500.0)));
        let ours = minutiae::write(&views[0], size, ppi.unwrap(), format).unwrap();
        // The size and resolution, then each place and angle. We write no types.
        assert_eq!(ours[start - 14..start - 6], theirs[start - 14..start - 6], "{name}");
        let steps = if format == Format::Iso { 256 } else { 180 };
        for (ours, theirs) in ours[start..].as_chunks::<6>().0.iter().zip(theirs[start..].chunks(6))
        {
            let angle = (u16::from(theirs[4]) % steps) as u8;
            assert_eq!(ours[..5], [theirs[0] & 0x3F, theirs[1], theirs[2], theirs[3], angle]);
        }
        assert!(views.len() > 1 || (ours[..12] == theirs[..12] && ours.len() == theirs.len()));
    }
}
