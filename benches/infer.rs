//! The shipped networks beside sgemm, on one core. An element is one floating-point operation.
#![allow(unsafe_code)] // matrixmultiply takes raw pointers.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use ndarray::Array4;
use ridgepair_infer::ModelFile;

const MATRIX_SIZE: usize = 512;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("flops");

    let [left, right, mut product] =
        [0.5f32, 0.25, 0.0].map(|value| vec![value; MATRIX_SIZE.pow(2)]);
    let row_stride = MATRIX_SIZE as isize;
    group.throughput(Throughput::Elements(2 * MATRIX_SIZE.pow(3) as u64));
    group.bench_function("sgemm", |bencher| {
        // SAFETY: all three matrices are MATRIX_SIZE × MATRIX_SIZE, and they do not overlap.
        bencher.iter(|| unsafe {
            matrixmultiply::sgemm(
                MATRIX_SIZE,
                MATRIX_SIZE,
                MATRIX_SIZE,
                1.0,
                left.as_ptr(),
                row_stride,
                1,
                right.as_ptr(),
                row_stride,
                1,
                0.0,
                black_box(product.as_mut_ptr()),
                row_stride,
                1,
            )
        });
    });

    let networks = ModelFile::from_bytes(ridgepair_weights::MODEL).unwrap().networks;
    // The inputs for a 640×640 latent, its minutiae, and an overlap of 256×256.
    for (name, image_count, size) in [
        ("front-end", 1, 640),
        ("latent-front-end", 1, 640),
        ("descriptor", 50, 24),
        ("default.agreement-96", 1, 64),
        ("default.fit-64", 2, 128),
        ("paper.fit-96b", 2, 128),
    ] {
        let network = &networks[name];
        let input = Array4::from_shape_fn(
            (image_count, size, size, network.input_channels()),
            |(_, y, x, channel)| ((3 * y + 5 * x + channel) as f32).sin(),
        );
        group.throughput(Throughput::Elements(image_count as u64 * network.flops(size, size)));
        group.bench_function(name, |bencher| {
            bencher.iter(|| network.run(black_box(input.view())).unwrap())
        });
    }
    group.finish();
}
