//! A run's results, fresh or read back from their folder. A report is drawn from these alone.

use std::{
    cell::OnceCell, collections::HashMap, fs, ops::Range, path::Path, str::FromStr, sync::OnceLock,
    time::SystemTime,
};

use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;

use super::{
    Counts, DatasetOutcome, Output, Record, ResultTable, ScoredCell, View,
    csv::{from_csv, to_csv},
    record::{self, FORMAT, Listing, RECORD},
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
    /// True if reading an older format has corrected scores.
    pub is_rescored: bool,
    /// The tables, in the order of [`ResultTable::ALL`].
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
            tables: ResultTable::ALL.into_par_iter().with_max_len(1).map(stored).collect(),
            views: Vec::new(),
            is_rescored: false,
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
            Ok(bytes) if listing.has_checksum(name, &bytes) => Ok(bytes),
            Ok(_) => Err(unusable(name, "has been changed since the run")),
            Err(error) => Err(unusable(name, &format!("can't be read: {error}"))),
        };
        let stored = |&table: &ResultTable| {
            Ok(match (listing.format, table) {
                (1, ResultTable::Groups) => LazyTable {
                    frame: Builder::empty(&[]).table(table).into(),
                    ..LazyTable::default()
                },
                _ => LazyTable {
                    csv: OnceLock::from(read(table.file())?).into(),
                    ..LazyTable::default()
                },
            })
        };
        // Views can be made again from the data.
        let views = read(VIEWS).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let tables = ResultTable::ALL.iter().map(stored).collect::<Result<_>>()?;
        let mut results =
            Self { record, views: views.unwrap_or_default(), is_rescored: false, tables };
        results.is_rescored = listing.format < FORMAT && results.migrate();
        Ok(results)
    }

    /// Puts these `columns` in place of the table's own. A table that stays equal keeps its bytes.
    pub(super) fn replace(&mut self, table: ResultTable, columns: Vec<Column>) {
        let mut frame = self.frame(table).clone();
        for column in columns {
            frame.with_column(column).expect("a value for each row");
        }
        if !frame.equals_missing(self.frame(table)) {
            self.tables[table as usize] = LazyTable { frame: frame.into(), ..LazyTable::default() };
        }
    }

    /// The names that [`files`](Self::files) can give.
    pub fn file_names() -> impl Iterator<Item = &'static str> {
        ResultTable::ALL.map(ResultTable::file).into_iter().chain([VIEWS])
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

    pub fn frame(&self, table: ResultTable) -> &DataFrame {
        let LazyTable { csv, frame, .. } = &self.tables[table as usize];
        frame.get_or_init(|| {
            let axes = self.record.spec.compare.iter().map(String::as_str).collect_vec();
            let schema = Builder::empty(&axes).table(table).schema().clone();
            from_csv(csv.get().expect("a table without a frame was read"), schema)
                .expect("a table that a run wrote")
        })
    }

    pub fn rows(&self, table: ResultTable, cell: &ScoredCell) -> Rows {
        let key = [cell.dataset, cell.model].map(|name| Some(name.to_owned()));
        self.rows_with(table, [&key[..], &cell.coordinates].concat())
    }

    /// A data set's rows in a table of objects.
    pub fn rows_of(&self, table: ResultTable, dataset: &str) -> Rows {
        self.rows_with(table, vec![Some(dataset.into())])
    }

    /// The rows that start with `key`. They are neighbours, so a bisection finds where they end.
    fn rows_with(&self, table: ResultTable, key: Vec<Option<String>>) -> Rows {
        let frame = self.frame(table);
        let index = self.tables[table as usize].index.get_or_init(|| {
            let columns = frame.columns()[..key.len()].iter().map(|c| c.str().expect("text"));
            let key_of = |row| columns.clone().map(|c| c.get(row).map(String::from)).collect_vec();
            let (rows, mut index, mut start) =
                (Vec::from_iter(0..frame.height()), HashMap::new(), 0);
            while start < rows.len() {
                let key = key_of(start);
                let end = start + rows[start..].partition_point(|&row| key_of(row) == key);
                index.insert(key, start..end);
                start = end;
            }
            index
        });
        let rows = index.get(&key).cloned().unwrap_or_default();
        Rows(frame.slice(rows.start as i64, rows.len()))
    }
}

impl Rows {
    fn column(&self, name: &str) -> &Column {
        self.0.column(name).expect("a column of this table")
    }

    /// An absent text is empty.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.column(name).str().expect("text").iter().map(Option::unwrap_or_default)
    }

    pub fn numbers(&self, name: &str) -> &Float64Chunked {
        self.column(name).f64().expect("numbers")
    }

    /// An absent count is 0.
    pub fn counts(&self, name: &str) -> impl Iterator<Item = usize> {
        self.optional_counts(name).map(Option::unwrap_or_default)
    }

    pub fn optional_counts(&self, name: &str) -> impl Iterator<Item = Option<usize>> {
        self.column(name).u64().expect("counts").iter().map(|count| Some(count? as usize))
    }

    /// Numbers with spaces between.
    pub fn lists<T: FromStr>(&self, name: &str) -> impl Iterator<Item = Vec<T>> {
        self.texts(name).map(|list| list.split(' ').filter_map(|word| word.parse().ok()).collect())
    }

    /// Each row's repeat and fold.
    pub fn splits(&self) -> impl Iterator<Item = (usize, usize)> {
        self.counts("repeat").zip(self.counts("fold"))
    }

    /// The `values`, one for each row, split by split.
    pub fn by_split<T>(&self, values: impl Iterator<Item = T>) -> Vec<Vec<T>> {
        let splits = self.splits().zip(values).chunk_by(|(split, _)| *split);
        splits.into_iter().map(|(_, rows)| rows.map(|(_, value)| value).collect()).collect()
    }

    /// The numbers of one column in the rows that have this text in another.
    pub fn numbers_where(&self, name: &str, (other, text): (&str, &str)) -> Float64Chunked {
        let mask = self.column(other).str().expect("text").equal(text);
        self.numbers(name).filter(&mask).expect("a mask for each row")
    }
}
