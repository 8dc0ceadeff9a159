//! Parts of a kernel, copied together so that loops over them vectorise.

use std::cell::OnceCell;

/// Some rows of a matrix's columns. A column is copied when it is first needed.
pub struct ColumnCache<'a> {
    rows: &'a [usize],
    copies: Vec<OnceCell<Vec<f32>>>,
}

impl<'a> ColumnCache<'a> {
    pub fn new(rows: &'a [usize], columns: usize) -> Self {
        Self { rows, copies: vec![OnceCell::new(); columns] }
    }

    /// Column number `place`, of which `whole` gives all rows.
    pub fn get<'w>(&self, place: usize, whole: impl FnOnce() -> &'w [f32]) -> &[f32] {
        self.copies[place].get_or_init(|| {
            let whole = whole();
            self.rows.iter().map(|&row| whole[row]).collect()
        })
    }
}
