//! Each module imports only from those before it in `lib.rs`. So nothing that computes can reach
//! `report`, `run` or `cli`, which the cache's fingerprint leaves out.

use std::{fs, path::Path};

fn sources(path: &Path) -> Vec<String> {
    match fs::read_dir(path) {
        Ok(folder) => folder.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path)
            .or(fs::read_to_string(path.with_extension("rs")))
            .into_iter()
            .collect(),
    }
}

/// What follows `crate::`, or starts an item in the braces that follow it.
fn imports(source: &str) -> Vec<&str> {
    let of_path = |rest: &'_ str| -> Vec<usize> {
        let (mut depth, mut starts) = (0, vec![0]);
        for (at, sign) in rest.char_indices() {
            depth += i32::from(sign == '{') - i32::from(sign == '}');
            match (depth, sign) {
                (0, _) => break,
                (1, '{' | ',') => starts.push(at + 1),
                _ => {}
            }
        }
        starts
    };
    let items = source
        .split("crate::")
        .skip(1)
        .flat_map(|rest| of_path(rest).into_iter().map(move |start| rest[start..].trim_start()));
    items
        .filter_map(|item| item.split(|sign: char| !sign.is_alphanumeric()).next())
        .filter(|name| !name.is_empty())
        .collect()
}

#[test]
fn imports_point_one_way() {
    assert_eq!(imports("use crate::{a::{x, y}, b}; crate::c::z()"), ["a", "b", "c"]);
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let library = fs::read_to_string(root.join("lib.rs")).unwrap();
    let order = Vec::from_iter(
        library.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')),
    );
    assert!(order.ends_with(&["report", "run", "cli"]), "{order:?}");
    for (place, module) in order.iter().enumerate() {
        let sources = sources(&root.join(module));
        assert!(!sources.is_empty(), "{module}");
        for import in sources.iter().flat_map(|source| imports(source)) {
            assert!(order[..=place].contains(&import), "{module} imports {import}");
        }
    }
}

#[test]
fn the_numerical_modules_know_no_graph_no_file_and_no_spec() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for module in ["proximity", "steps", "metrics", "learn", "estimator"] {
        for source in sources(&root.join(module)) {
            assert!(
                imports(&source).iter().all(|name| !["dag", "data", "spec"].contains(name)),
                "{module}"
            );
        }
    }
}
