//! Files as objects, in a folder for each class.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Description, File, Layout, Metadata, Reading, checks, objects::Reader};
use crate::{
    problem::{Problem, Result},
    proximity::{Collection, Files, MAX_BYTES},
};

/// Folders nested deeper than this are taken for a loop of links.
const MAX_DEPTH: usize = 16;

pub struct FileReader;

impl Reader for FileReader {
    fn keys(&self) -> Vec<&'static str> {
        vec!["label_sheet", "label_column", "label_variable", "group_column"]
    }

    fn read(
        &self,
        description: &Description,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        read(&description.home.path(&description.paths[0].name), reading.memory)
    }

    fn read_new(
        &self,
        path: &Path,
        _: &Layout,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        read(path, reading.memory)
    }

    fn takes(&self) -> &'static str {
        "a new file, or a folder of them"
    }
}

/// The contents of all files in and under `root`, by their paths' order. Each is named by its path,
/// and labelled by the first folder on that; one that is in none gets an empty label.
fn read(root: &Path, memory: usize) -> Result<(Arc<dyn Collection>, Metadata)> {
    let whole = File::new(&root.display().to_string(), Vec::new());
    let mut paths = Vec::new();
    list(root, 0, &whole, &mut paths)?;
    whole.afford(paths.iter().map(|(_, size)| size).sum(), memory)?;
    let (mut contents, mut names, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for (path, size) in paths {
        let too_large = |file: &File| {
            file.problem(format!("it has more than {MAX_BYTES} bytes"), "use a part of it")
        };
        if size > MAX_BYTES {
            return Err(too_large(&File::new(&path.display().to_string(), Vec::new())));
        }
        contents.push(File::read(&path)?.unpacked(MAX_BYTES)?.bytes);
        let inside = path.strip_prefix(root).ok().filter(|inside| inside.file_name().is_some());
        let parts: Vec<_> =
            inside.unwrap_or(&path).iter().map(|part| part.to_string_lossy()).collect();
        labels.push(if parts.len() > 1 { parts[0].to_string() } else { String::new() });
        names.push(parts.join("/"));
    }
    Ok((
        Arc::new(Files(contents)),
        Metadata { names: Some(names), labels: Some(labels), ..Metadata::default() },
    ))
}

/// Leaves out what operating systems hide in folders.
fn list(path: &Path, depth: usize, whole: &File, paths: &mut Vec<(PathBuf, usize)>) -> Result<()> {
    let failed = |error| Problem::io("read", path, error);
    let metadata = fs::metadata(path).map_err(failed)?;
    if metadata.is_file() {
        paths.push((path.into(), metadata.len() as usize));
    } else if depth > MAX_DEPTH {
        return Err(whole.problem(
            format!("its folders are over {MAX_DEPTH} deep"),
            "remove a link that loops",
        ));
    } else if metadata.is_dir() {
        let names = fs::read_dir(path)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<std::ffi::OsString> = names.map_err(failed)?;
        names.retain(|name| {
            !name.as_encoded_bytes().starts_with(b".")
                && name != "Thumbs.db"
                && name != "desktop.ini"
                && name != "__MACOSX"
        });
        names.sort();
        names.iter().try_for_each(|name| list(&path.join(name), depth + 1, whole, paths))?;
    }
    checks::at_most(whole, paths.len())
}
