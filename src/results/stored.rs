//! A run's results, fresh or read back from their folder. A report is drawn from these alone.

use std::{
    cell::OnceCell, collections::HashMap, fs, ops::Range, path::Path, str::FromStr, sync::OnceLock,
    time::SystemTime,
};

use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;

use super::{
    Counts, DatasetOutcome, Output, Record, SummaryRow, Table, View,
    csv::{from_csv, to_csv},
    record::{self, Listing, RECORD},
    tables::Builder,
};
use crate::{
    problem::{Problem, Result},
    spec::Spec,
};

const VIEWS: &str = "views.json";

pub struct Results {
    pub record: Record,
    pub views: Vec<View>,
    /// In the order of [`Table::ALL`].
    tables: Vec<LazyTable>,
}

/// Most reports need few of the tables, so each is parsed and indexed when it is asked for.
#[derive(Default)]
struct LazyTable {
    /// Shared with the thread that writes it, while a report is drawn from the frame.
    csv: Arc<OnceLock<Vec<u8>>>,
    frame: OnceCell<DataFrame>,
    /// The rows of each value of the leading columns.
    index: OnceCell<HashMap<Vec<Option<String>>, Range<usize>>>,
}

/// Some rows of a table. The getters panic on a column that it does not have.
pub struct Rows(DataFrame);

impl Results {
    pub fn new(
        spec: &Spec,
        datasets: &[DatasetOutcome],
        fits: Counts,
        started: SystemTime,
    ) -> Self {
        let builder = Builder::new(spec, datasets);
        let stored =
            |table| LazyTable { frame: builder.table(table).into(), ..LazyTable::default() };
        Self {
            tables: Table::ALL.into_par_iter().with_max_len(1).map(stored).collect(),
            views: Vec::new(),
            record: Record::new(spec, datasets, fits, started),
        }
    }

    /// Refuses tables that are not as the run wrote them.
    pub fn read(folder: &Path) -> Result<Self> {
        let unusable = |name: &str, cause: &str| {
            let remedy = "`runner run` writes the results; `--out` names another folder";
            Problem::new(format!("{} {cause}", folder.join(name).display()), remedy)
        };
        let records = Listing::read(folder).and_then(|l| Ok(l.zip(record::read(folder)?)));
        let (listing, record) = (records.map_err(|cause| unusable(RECORD, cause))?)
            .ok_or_else(|| unusable(RECORD, "is missing, so there are no results to draw"))?;
        let read = |name: &str| match fs::read(folder.join(name)) {
            Ok(bytes) if listing.vouches_for(name, &bytes) => Ok(bytes),
            Ok(_) => Err(unusable(name, "has been changed since the run")),
            Err(error) => Err(unusable(name, &format!("can't be read: {error}"))),
        };
        let stored = |table: &Table| {
            Ok(LazyTable {
                csv: OnceLock::from(read(table.file())?).into(),
                ..LazyTable::default()
            })
        };
        // Views can be made again from the data.
        let views = read(VIEWS).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let tables = Table::ALL.iter().map(stored).collect::<Result<_>>()?;
        Ok(Self { record, views: views.unwrap_or_default(), tables })
    }

    /// Those that [`files`](Self::files) can give.
    pub fn file_names() -> impl Iterator<Item = &'static str> {
        Table::ALL.map(Table::file).into_iter().chain([VIEWS])
    }

    /// The work of turning fresh tables into text, for another thread to do meanwhile.
    pub fn writing(&self) -> impl FnOnce() + Send + use<> {
        let fresh = self
            .tables
            .iter()
            .filter_map(|table| Some((table.csv.clone(), table.frame.get()?.clone())))
            .collect_vec();
        move || {
            for (csv, frame) in fresh {
                csv.get_or_init(|| to_csv(&frame));
            }
        }
    }

    pub fn files(&self) -> Vec<Output> {
        self.writing()();
        let views = (!self.views.is_empty()).then(|| serde_json::to_vec(&self.views));
        let contents = self.tables.iter().map(|table| table.csv.get().cloned().unwrap_or_default());
        let contents = contents.chain(views.map(|json| json.expect("plain data")));
        Self::file_names().map(String::from).zip(contents).collect()
    }

    pub fn frame(&self, table: Table) -> &DataFrame {
        let LazyTable { csv, frame, .. } = &self.tables[table as usize];
        frame.get_or_init(|| {
            let axes = self.record.spec.compare.iter().map(String::as_str).collect_vec();
            let schema = Builder::empty(&axes).table(table).schema().clone();
            from_csv(csv.get().expect("a table without a frame was read"), schema)
                .expect("a table that a run wrote")
        })
    }

    pub fn rows(&self, table: Table, cell: &SummaryRow) -> Rows {
        let key = [Some(cell.dataset), Some(cell.model)].into_iter();
        self.rows_with(table, key.chain(cell.coordinates.iter().copied()).collect())
    }

    pub fn objects(&self, dataset: &str) -> Rows {
        self.rows_with(Table::Objects, vec![Some(dataset)])
    }

    /// The rows that start with `key`. They are neighbours.
    fn rows_with(&self, table: Table, key: Vec<Option<&str>>) -> Rows {
        let frame = self.frame(table);
        let owned = |key: &[Option<&str>]| key.iter().map(|v| v.map(str::to_owned)).collect_vec();
        let index = self.tables[table as usize].index.get_or_init(|| {
            let columns = frame.columns()[..key.len()].iter();
            let mut columns = columns.map(|c| c.str().expect("text").iter()).collect_vec();
            let (mut runs, mut last) = (Vec::<(_, Range<usize>)>::new(), Vec::new());
            for row in 0..frame.height() {
                let key = columns.iter_mut().map(|values| values.next().flatten()).collect_vec();
                match runs.last_mut() {
                    Some((_, rows)) if key == last => rows.end += 1,
                    _ => runs.push((owned(&key), row..row + 1)),
                }
                last = key;
            }
            runs.into_iter().collect()
        });
        let rows = index.get(&owned(&key)).cloned().unwrap_or_default();
        Rows(frame.slice(rows.start as i64, rows.len()))
    }
}

impl Rows {
    fn column(&self, name: &str) -> &Column {
        self.0.column(name).expect("a column of this table")
    }

    /// An absent one is empty.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.column(name).str().expect("text").iter().map(Option::unwrap_or_default)
    }

    pub fn numbers(&self, name: &str) -> &Float64Chunked {
        self.column(name).f64().expect("numbers")
    }

    pub fn counts(&self, name: &str) -> impl Iterator<Item = usize> {
        self.column(name).u64().expect("counts").iter().map(|count| count.unwrap_or(0) as usize)
    }

    /// Numbers with spaces between.
    pub fn lists<T: FromStr>(&self, name: &str) -> impl Iterator<Item = Vec<T>> {
        self.texts(name).map(|list| list.split(' ').filter_map(|word| word.parse().ok()).collect())
    }

    /// Each row's repeat and fold.
    pub fn splits(&self) -> impl Iterator<Item = (usize, usize)> {
        self.counts("repeat").zip(self.counts("fold"))
    }

    /// The numbers of one column in the rows that have this text in another.
    pub fn numbers_where(&self, name: &str, (other, text): (&str, &str)) -> Float64Chunked {
        let mask = self.column(other).str().expect("text").equal(text);
        self.numbers(name).filter(&mask).expect("a mask for each row")
    }
}
