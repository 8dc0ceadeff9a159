//! The files that a command's answers may depend on, and that its cache key therefore covers.

use std::{
    collections::HashSet,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::Invocation;
use crate::{dag::Key, data::Stamp};

/// The extensions of a language's scripts, and of the compiled code that they may load.
type Language = (&'static [&'static str], &'static [&'static str]);

const PYTHON: Language = (&["py"], &["pyx", "pyd", "so"]);
const SHELL: Language = (&["sh", "bash", "zsh", "bat", "ps1"], &[]);
const LANGUAGES: [Language; 10] = [
    PYTHON,
    SHELL,
    (&["r"], &["c", "cpp", "so", "dll"]),
    (&["jl"], &["so", "dll"]),
    (&["m"], &["mex", "mexa64", "oct"]),
    (&["js", "mjs", "cjs", "ts"], &["node", "wasm"]),
    (&["jar", "java", "scala", "groovy", "kts"], &["class"]),
    (&["rb"], &["so"]),
    (&["pl"], &["pm"]),
    (&["lua"], &["so"]),
];

/// Folders of installed packages or of a build's output have such a name, or hold such an entry.
const INSTALLED: [&str; 4] = ["__pycache__", "node_modules", "renv", "site-packages"];
const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
const BUILD_MARKER: &str = "CACHEDIR.TAG";

#[derive(Default)]
pub struct Sources {
    /// Each file's name within its tree, if it was found in one, and the hash of its content.
    pub hashes: Vec<(Vec<u8>, Key)>,
    /// The files that must not change during a run.
    pub stamps: Vec<Stamp>,
    /// False if only an interpreter or a launcher was found, and not the code that it runs.
    pub has_code: bool,
}

impl Sources {
    /// `files` are the further files and folders that the spec names.
    pub fn find(invocation: &Invocation, files: &[PathBuf]) -> io::Result<Self> {
        let Invocation { program, arguments, folder, .. } = invocation;
        let (mut sources, mut code) = (Self::default(), Code::new(folder.canonicalize()?));
        // An argument may be a file, also behind an option and `=`.
        let values = arguments.iter().filter_map(|word| Some(word.split_once('=')?.1));
        let given = arguments.iter().map(String::as_str).chain(values).map(|w| folder.join(w));
        let given = given.filter(|path| path.is_file()).chain([program.clone()]).collect_vec();
        given.iter().try_for_each(|file| code.add(file))?;

        // An argument may also be a command line, as after `sh -c`. The program may write to the
        // files that it names, so those get no stamp.
        let line = arguments.join(" ");
        code.add_named_in(&line)?;
        let named = words(&line).map(|word| folder.join(word));
        for file in named.filter(|path| path.is_file() && !given.contains(path)) {
            sources.hashes.push((Vec::new(), Key::of_file(&file)?));
        }

        sources.has_code = !(code.files.is_empty() && code.trees.is_empty() && files.is_empty());
        for path in given.iter().chain(&code.files).chain(files).unique() {
            match path.is_dir() {
                true => sources.add_tree(path, |_| true),
                false => sources.add(path, Path::new(""))?,
            }
        }
        for root in code.trees.iter().map(|(root, _)| root).unique() {
            let languages = code.trees.iter().filter(|(other, _)| other == root);
            let extensions = languages.flat_map(|(_, (scripts, loaded))| [*scripts, *loaded]);
            let extensions = extensions.flatten().copied().unique().collect_vec();
            sources.add_tree(root, |file| has_extension(file, &extensions));
        }
        Ok(sources)
    }

    fn add(&mut self, file: &Path, name: &Path) -> io::Result<()> {
        let (stamp, content) = (Stamp::of(file.into())?, Key::of_file(file)?);
        self.stamps.push(stamp);
        self.hashes.push((name.as_os_str().as_encoded_bytes().into(), content));
        Ok(())
    }

    /// Follows links, and passes over hidden entries and installed packages. What can't be read
    /// here, the program can't read either.
    fn add_tree(&mut self, root: &Path, is_wanted: impl Fn(&Path) -> bool) {
        let (mut folders, mut visited) = (vec![root.to_owned()], HashSet::new());
        while let Some(folder) = folders.pop() {
            if !folder.canonicalize().is_ok_and(|real| visited.insert(real)) {
                continue;
            }
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let entries = entries.filter(|entry| {
                let name = entry.file_name();
                !name.as_encoded_bytes().starts_with(b".")
                    && (is_wanted(name.as_ref()) || !entry.file_type().is_ok_and(|t| t.is_file()))
            });
            for path in entries.map(|entry| entry.path()).sorted() {
                if path.is_dir() && !is_installed(&path) {
                    folders.push(path);
                } else if path.is_file() && is_wanted(&path) {
                    let _ = self.add(&path, path.strip_prefix(root).expect("it is in the tree"));
                }
            }
        }
    }
}

/// The user's own code in a command.
struct Code {
    working_folder: PathBuf,
    /// Scripts and executables.
    files: Vec<PathBuf>,
    /// The folders from which those may load more, each with the language of that.
    trees: Vec<(PathBuf, Language)>,
}

impl Code {
    fn new(working_folder: PathBuf) -> Self {
        Self { working_folder, files: Vec::new(), trees: Vec::new() }
    }

    /// Adds the code that a shell's `text` names, by its path or as Python's `-m MODULE`.
    fn add_named_in(&mut self, text: &str) -> io::Result<()> {
        let folder = self.working_folder.clone();
        for (_, module) in words(text).tuple_windows().filter(|(option, _)| *option == "-m") {
            let path = folder.join(module.replace('.', "/"));
            if path.with_extension("py").is_file() || path.join("__main__.py").is_file() {
                self.trees.push((folder.clone(), PYTHON));
            }
        }
        words(text).unique().try_for_each(|word| self.add(&folder.join(word)))
    }

    /// Adds the file if it is a script, or an executable of the user's own.
    fn add(&mut self, path: &Path) -> io::Result<()> {
        let file = path.canonicalize().ok().filter(|f| f.is_file() && !self.files.contains(f));
        let Some(file) = file else { return Ok(()) };
        let language = LANGUAGES.into_iter().find(|(scripts, _)| has_extension(&file, scripts));
        let language = match language {
            None if !self.is_own_executable(&file) => return Ok(()),
            None => has_shebang(&file).then_some(SHELL),
            known => known,
        };
        self.files.push(file.clone());
        // Python imports from the script's folder. Other languages load from the working one too.
        let own = file.parent().expect("a file is in a folder").to_owned();
        let folders = [own.clone(), self.working_folder.clone()].into_iter();
        match language {
            Some(PYTHON) => self.trees.push((own, PYTHON)),
            // A shell script may start code in any language.
            Some(SHELL) => {
                self.trees.extend(folders.cartesian_product(LANGUAGES));
                self.add_named_in(&String::from_utf8_lossy(&fs::read(&file)?))?;
            }
            other => self.trees.extend(folders.cartesian_product(other)),
        }
        Ok(())
    }

    /// An executable elsewhere, or in a virtual environment, may be a mere interpreter.
    fn is_own_executable(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).take_while(|&up| up != self.working_folder);
        let is_binary = || file.extension().is_none_or(|extension| extension == "exe");
        file.starts_with(&self.working_folder)
            && !folders.any(is_environment)
            && which::which(file).is_ok()
            && (is_binary() || has_shebang(file))
    }
}

/// The words of a shell's `text`, without the files that its output is redirected to.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split('>').enumerate().flat_map(|(number, part)| {
        let words = part.split(|sign: char| sign.is_whitespace() || "\"'`;&|<()=,".contains(sign));
        words.filter(|word| !word.is_empty()).skip(usize::from(number > 0))
    })
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

fn has_shebang(file: &Path) -> bool {
    let mut start = [0; 2];
    fs::File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"#!"
}

fn is_installed(folder: &Path) -> bool {
    INSTALLED.iter().any(|name| folder.ends_with(name))
        || is_environment(folder)
        || folder.join(BUILD_MARKER).exists()
}

fn is_environment(folder: &Path) -> bool {
    ENVIRONMENT_MARKERS.iter().any(|name| folder.join(name).exists())
}
