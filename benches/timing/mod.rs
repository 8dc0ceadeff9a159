//! What our sides of the comparisons share.

use std::{env, error::Error, path::Path, path::PathBuf, time::Instant};

use ndarray::ArrayView2;
use proxlab::internals::proximity::Matrix;

pub type Outcome = Result<(), Box<dyn Error>>;

const RUNS: usize = 5;
/// Quick work is repeated for this many seconds.
const LEAST_TIME: f64 = 0.02;

/// Runs `work` on one thread, with the folder that the peers' script reads next.
pub fn in_bench_folder(work: impl FnOnce(&Path) -> Outcome) -> Outcome {
    let Some(folder) = env::var_os("BENCH_FOLDER").map(PathBuf::from) else {
        eprintln!("This is one half of a comparison; start it with benches/run.");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    work(&folder)
}

/// The last result and the median time in seconds.
pub fn timed<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let (mut result, mut seconds) = (None, Vec::new());
    while seconds.len() < RUNS || seconds.iter().sum::<f64>() < LEAST_TIME {
        let start = Instant::now();
        result = Some(work());
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    (result.expect("there is a run"), seconds[seconds.len() / 2])
}

/// NumPy reads it transposed.
pub fn save(matrix: &Matrix, path: &Path) -> Outcome {
    Ok(ndarray_npy::write_npy(path, &ArrayView2::from_shape([matrix.size(); 2], matrix.values())?)?)
}
