//! A saved model: a zip file of `model.json` and `steps.msgpack`. `docs/models.md` describes the format.

pub mod format1;
mod predict;

use std::{
    fs,
    io::{self, Cursor, Read, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

pub use self::predict::Predictions;
use crate::{
    data::{File, Kind, Layout, format},
    estimator::Estimator,
    learn::{Registry, Setting},
    problem::{Problem, Result},
};

const FORMAT: u32 = 2;
const HEADER: &str = "model.json";
const STEPS: &str = "steps.msgpack";

pub struct SavedModel {
    pub header: Header,
    pub estimator: Estimator,
    /// The estimator's number for each kept object.
    columns: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub dataset: String,
    pub model: String,
    pub r#type: String,
    /// Of the preprocessing and the learner.
    pub setting: Setting,
    pub kind: Kind,
    /// The given matrices that it was trained on, of which a mixture has several.
    #[serde(default)]
    pub matrices: Vec<GivenMatrix>,
    pub classes: Vec<String>,
    /// How many objects it was trained on.
    pub trained: usize,
    /// Those of them that predictions read or name, in rising order.
    pub kept: Vec<KeptObject>,
    #[serde(flatten)]
    pub layout: Layout,
    /// The learner's own.
    pub state: Json,
}

#[derive(Serialize, Deserialize)]
pub struct GivenMatrix {
    /// If the data set had several.
    pub name: Option<String>,
    /// True for dissimilarities of which none was negative.
    pub is_non_negative: bool,
}

#[derive(Serialize, Deserialize)]
pub struct KeptObject {
    pub number: usize,
    pub name: Option<String>,
    pub class: usize,
    pub is_prototype: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    version: &'a str,
    #[serde(flatten)]
    header: &'a Header,
}

impl KeptObject {
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("#{}", self.number))
    }
}

impl SavedModel {
    pub fn new(header: Header, estimator: Estimator) -> Self {
        Self {
            columns: header.kept.iter().map(|object| object.number).collect(),
            header,
            estimator,
        }
    }

    /// Refuses a place where [`write`](Self::write) would replace a file that is no model.
    pub fn check_place(path: &Path) -> Result<()> {
        let is_model =
            |path: &Path| ZipArchive::new(fs::File::open(path).ok()?).ok()?.index_for_name(HEADER);
        let paths = [path, &path.with_added_extension("previous")];
        paths.iter().find(|path| path.exists() && is_model(path).is_none()).map_or(Ok(()), |path| {
            let cause = format!("{} would be overwritten, and it is no model", path.display());
            Err(Problem::new(cause, "move it away, or choose another file with `--out`"))
        })
    }

    /// In one step. A different model of that name gets `.previous` added, and then this says so.
    pub fn write(&self, path: &Path) -> Result<bool> {
        let write = || {
            let (bytes, folder) =
                (self.to_bytes()?, Path::new(".").join(path.parent().unwrap_or(path)));
            fs::create_dir_all(&folder)?;
            let mut staged =
                tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            staged.write_all(&bytes)?;
            let differs = fs::read(path).is_ok_and(|old| old != bytes);
            if differs {
                fs::rename(path, path.with_added_extension("previous"))?;
            }
            staged.persist(path)?;
            Ok(differs)
        };
        write().map_err(|error| Problem::io("write to", path, error))
    }

    fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let document =
            Document { format: FORMAT, version: env!("CARGO_PKG_VERSION"), header: &self.header };
        let (mut zip, options) =
            (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::DEFAULT.large_file(true));
        zip.start_file(HEADER, options.compression_method(CompressionMethod::Deflated))?;
        zip.write_all(&serde_json::to_vec(&document)?)?;
        zip.start_file(STEPS, options.compression_method(CompressionMethod::Stored))?;
        zip.write_all(
            &rmp_serde::to_vec_named(&self.estimator.pipeline).map_err(io::Error::other)?,
        )?;
        Ok(zip.finish()?.into_inner())
    }

    pub fn read(path: &Path, memory: usize, registry: &Registry) -> Result<Self> {
        let file = File::read(path)?;
        let unusable = || {
            file.problem(
                "this is no model of `runner fit`, or it is damaged",
                "name the model first, and then the data",
            )
        };
        if !file.bytes.starts_with(format::ZIP) {
            return Err(unusable());
        }
        let mut archive = format::archive(&file, memory)?;
        let mut entry = |name: &str| {
            let entry = archive.by_name(name).ok()?;
            let (size, mut bytes) = (entry.size(), Vec::with_capacity(entry.size() as usize));
            entry.take(size + 1).read_to_end(&mut bytes).ok().map(|_| bytes)
        };
        let json: Json = entry(HEADER)
            .and_then(|json| serde_json::from_slice(&json).ok())
            .ok_or_else(unusable)?;
        if json["format"].as_u64() > Some(FORMAT.into()) {
            return Err(file.problem(
                "this model is from a newer version of this program",
                "use that version",
            ));
        }
        let header = Header::deserialize(&json).map_err(|_| unusable())?;
        let learner = registry.learners().iter().find(|learner| learner.name() == header.r#type);
        let (input, model) = learner
            .and_then(|learner| Some((learner.input(), learner.restore(&header.state)?)))
            .ok_or_else(|| {
                Problem::new(
                    format!("this program can't restore that model of type {}", header.r#type),
                    "use the one that fitted it",
                )
            })?;
        if json["format"] == 1 {
            return format1::model(header, &json, entry(format1::MATRIX), input, model)
                .ok_or_else(unusable);
        }
        let pipeline = entry(STEPS)
            .and_then(|bytes| rmp_serde::from_slice(&bytes).ok())
            .ok_or_else(unusable)?;
        Ok(Self::new(header, Estimator { pipeline, model }))
    }
}
