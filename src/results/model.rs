//! A saved model: a zip file of `model.json` and, for a matrix, `matrix.npy`. `docs/models.md`
//! describes the format.
//!
//! It keeps the objects that its preprocessing and its learner refer to. New objects then take the
//! same way as the test objects of a run.

use std::{
    fs,
    io::{Cursor, Read, Write},
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ndarray::{Array2, ArrayView2};
use ndarray_npy::{ReadNpyExt, WriteNpyExt};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    data::{File, Kind, Measurement, Objects, format},
    learn::Setting,
    problem::{Problem, Result},
    proximity::{Matrix, vdm::Categories, vectors::Vectors},
};

const FORMAT: u32 = 1;
const HEADER: &str = "model.json";
const MATRIX: &str = "matrix.npy";

pub struct SavedModel {
    pub header: Header,
    pub objects: Objects,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub dataset: String,
    pub model: String,
    pub r#type: String,
    /// Of the preprocessing and the learner.
    pub setting: Setting,
    pub kind: Kind,
    pub measure: Measurement,
    /// The other components of a mixture.
    pub further_measures: Vec<Measurement>,
    pub classes: Vec<String>,
    /// How many objects it was trained on.
    pub trained: usize,
    /// Those of them that it keeps.
    pub kept: Vec<KeptObject>,
    pub features: Option<Vec<String>>,
    pub levels: Vec<Vec<String>>,
    pub objects_in_columns: bool,
    /// The largest training similarity, and the value on the diagonal if that was constant.
    pub largest: Option<f32>,
    pub diagonal: Option<f32>,
    /// The learner's own, with the kept objects numbered from 0.
    pub state: Json,
}

#[derive(Serialize, Deserialize)]
pub struct KeptObject {
    pub number: usize,
    pub name: Option<String>,
    pub class: usize,
    pub is_prototype: bool,
}

#[derive(Serialize, Deserialize)]
struct Document<H> {
    format: u32,
    version: String,
    #[serde(flatten)]
    header: H,
    /// Unless they are a matrix.
    objects: Json,
}

impl KeptObject {
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("#{}", self.number))
    }
}

impl SavedModel {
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

    fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        let objects = match &self.objects {
            Objects::Vectors(vectors, _) => serde_json::to_value(vectors)?,
            Objects::Categories(categories) => serde_json::to_value(categories)?,
            Objects::Strings(strings, _) => serde_json::to_value(strings)?,
            Objects::Bytes(contents) => {
                contents.iter().map(|bytes| BASE64_STANDARD.encode(bytes)).collect()
            }
            _ => Json::Null,
        };
        let document = Document {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            header: &self.header,
            objects,
        };
        let (mut zip, options) =
            (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::DEFAULT.large_file(true));
        zip.start_file(HEADER, options.compression_method(CompressionMethod::Deflated))?;
        zip.write_all(&serde_json::to_vec(&document)?)?;
        if let Some(matrix) = self.objects.matrix() {
            zip.start_file(MATRIX, options.compression_method(CompressionMethod::Stored))?;
            let columns =
                ArrayView2::from_shape([matrix.size(); 2], matrix.values()).expect("square");
            columns.t().write_npy(&mut zip).map_err(std::io::Error::other)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    pub fn read(path: &Path, memory: usize) -> Result<Self> {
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
            let (entry, mut bytes) = (archive.by_name(name).ok()?, Vec::new());
            let size = entry.size();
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
        let Document { header, objects, .. } =
            Document::<Header>::deserialize(json).map_err(|_| unusable())?;
        let objects = || match &header.measure {
            Measurement::Given => {
                let array =
                    Array2::<f32>::read_npy(&entry(MATRIX)?[..]).ok().filter(Array2::is_square)?;
                Some(Objects::of_matrix(
                    header.kind,
                    Matrix::from_columns(array.nrows(), array.t().iter().copied().collect()),
                ))
            }
            Measurement::Vectors(measure) => {
                Some(Objects::Vectors(Vectors::deserialize(objects).ok()?, measure.clone()))
            }
            Measurement::ValueDifferences => {
                Some(Objects::Categories(Categories::deserialize(objects).ok()?))
            }
            Measurement::Edit(costs) => {
                Some(Objects::Strings(Vec::deserialize(objects).ok()?, costs.clone()))
            }
            Measurement::Compression => {
                let decoded = objects
                    .as_array()?
                    .iter()
                    .map(|text| BASE64_STANDARD.decode(text.as_str()?).ok());
                decoded.collect::<Option<_>>().map(Objects::Bytes)
            }
        };
        let objects = objects()
            .filter(|objects| objects.count() == header.kept.len())
            .ok_or_else(unusable)?;
        Ok(Self { header, objects })
    }
}
