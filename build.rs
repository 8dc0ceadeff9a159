//! Fingerprints everything that can change a computed value, so that the cache of one build is
//! never served to another.

use std::{env, fs, io, path::Path, process::Command};

/// These only start computations and present results, so editing them keeps the cache.
const PRESENTATION: [&str; 3] = ["src/report", "src/run", "src/cli"];

fn main() -> io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    for path in ["Cargo.lock", "src"] {
        println!("cargo::rerun-if-changed={path}");
        hash_tree(Path::new(path), &mut hasher)?;
    }
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    hasher.update(&Command::new(rustc).arg("-vV").output()?.stdout);
    hasher.update(&[env::var_os("CARGO_FEATURE_LAPACK").is_some().into()]);
    let fingerprint = hasher.finalize().to_hex();
    println!("cargo::rustc-env=PROXLAB_FINGERPRINT={}", &fingerprint[..32]);
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    if path.is_file() {
        hasher.update(path.as_os_str().as_encoded_bytes());
        hasher.update(blake3::hash(&fs::read(path)?).as_bytes());
    } else if !PRESENTATION.iter().any(|folder| path == Path::new(folder)) {
        let children = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut children = children.collect::<io::Result<Vec<_>>>()?;
        children.sort();
        for child in children {
            hash_tree(&child, hasher)?;
        }
    }
    Ok(())
}
