//! A table as a LaTeX float. It needs `booktabs`, and shrinks to the line's width with `graphicx`.

use itertools::Itertools;

use super::{Column, ColumnKind, Entry, ReportTable};
use crate::report::{
    Captioned,
    latex::{self, escape},
};

/// A longer table goes on in further floats, and LaTeX holds only so many at a time.
const LINES_PER_FLOAT: usize = 38;
const FLOATS_AT_A_TIME: usize = 16;
/// Widths in characters: a journal's column, and a line of prose, of a name and of a heading.
const COLUMN: usize = 60;
const PROSE_LINE: usize = 56;
const NAME_LINE: usize = 32;
const HEADING_LINE: usize = 18;

/// `label` is what `\ref` takes.
pub fn latex(
    label: &str,
    Captioned { content: sheet, caption }: &Captioned<ReportTable>,
) -> String {
    let paddings = sheet.columns.iter().map(Column::padding).collect_vec();
    let (mut bodies, mut used) = (vec![String::new()], 0);
    for row in 0..sheet.height() {
        let lines = sheet.columns.iter().map(|column| column.lines(row).len()).fold(1, Ord::max);
        if used > 0 && used + lines > LINES_PER_FLOAT {
            bodies.push(String::new());
            used = 0;
        }
        used += lines;
        let entries = sheet.columns.iter().zip(&paddings);
        let entries =
            entries.map(|(column, padding)| column.entry(row, padding(&column.entries[row])));
        *bodies.last_mut().expect("the first float") += &line(entries);
    }

    let width: usize = sheet.columns.iter().map(|column| column.width() + 2).sum();
    let float = if width > COLUMN { "table*" } else { "table" };
    let place = if bodies.len() > 1 { "p" } else { "tbp" };
    let (formats, header) = (sheet.columns.iter().map(Column::alignment).join(""), header(sheet));
    let text = |(number, body): (usize, &String)| {
        let caption = match number {
            0 => latex::caption(label, &caption.iter().chain(&sheet.bold).join(" ")),
            _ => format!("\\tablename~\\ref{{{label}}}, continued.\\par\n"),
        };
        let flush = if (number + 1) % FLOATS_AT_A_TIME == 0 { "\\clearpage\n" } else { "" };
        format!(
            r"\begin{{{float}}}[{place}]
\centering
{caption}\smallskip\small\setlength{{\tabcolsep}}{{4pt}}\renewcommand{{\bfdefault}}{{b}}
\providecommand{{\resizebox}}[3]{{#3}}%
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{formats}}}
\toprule
{header}\midrule
{body}\bottomrule
\end{{tabular}}}}
\end{{{float}}}
{flush}"
        )
    };
    bodies.iter().enumerate().map(text).join("\n")
}

fn header(sheet: &ReportTable) -> String {
    let (mut text, levels) = (String::new(), sheet.header());
    for (level, spans) in levels.iter().enumerate() {
        let (mut rules, mut next) = (String::new(), 1);
        text += &line(spans.iter().map(|&(heading, columns)| {
            let (first, count) = (next, columns.len());
            next += count;
            let lines = broken(heading, HEADING_LINE * count);
            if level + 1 == levels.len() || heading.is_empty() {
                return stacked(&lines, 'b', columns[0].alignment());
            }
            rules += &format!("\\cmidrule(lr){{{first}-{}}}", next - 1);
            format!("\\multicolumn{{{count}}}{{c}}{{{}}}", stacked(&lines, 'b', 'c'))
        }));
        text.extend((!rules.is_empty()).then(|| rules + "\n"));
    }
    text
}

impl Column {
    fn alignment(&self) -> char {
        if self.kind == ColumnKind::Numbers { 'r' } else { 'l' }
    }

    fn lines(&self, row: usize) -> Vec<String> {
        let room = if self.kind == ColumnKind::Names { NAME_LINE } else { PROSE_LINE };
        broken(&self.entries[row].text, room)
    }

    /// The column's rough width in characters.
    fn width(&self) -> usize {
        let lengths = self.entries.iter().map(|entry| entry.text.len() + entry.spread.len());
        lengths.fold(self.title.len().min(HEADING_LINE), Ord::max)
    }

    fn entry(&self, row: usize, padding: usize) -> String {
        let Entry { spread, marks, remarks, is_bold, .. } = &self.entries[row];
        let mut text = stacked(&self.lines(row), 't', self.alignment());
        if !spread.is_empty() {
            text += &format!(" {}{}", "\\phantom{0}".repeat(padding), escape(spread));
        }
        if *is_bold {
            text = format!("\\textbf{{{text}}}");
        }
        let marks = marks
            .replace('†', "\\dagger")
            .replace('‡', "\\ddagger")
            .replace('≈', "\\approx")
            .replace('↓', "\\downarrow")
            .replace('°', "\\circ");
        let marks = match self.kind {
            _ if marks.is_empty() => marks,
            // One mark fits between the columns, and leaves the numbers in line.
            ColumnKind::Numbers
                if self.entries[row].marks.chars().count() == 1 && remarks.is_empty() =>
            {
                format!("\\rlap{{$^{{{marks}}}$}}")
            }
            _ => format!("$^{{{marks}}}$"),
        };
        text + &marks + &escape(remarks)
    }
}

/// Breaks text into lines of about `room` characters, between words but not before a bracket.
fn broken(text: &str, room: usize) -> Vec<String> {
    let join = |a: String, b: String| Ok(format!("{a} {b}"));
    let words = text.split(' ').map(String::from);
    let phrases = words.coalesce(|a, b| if b.starts_with('(') { join(a, b) } else { Err((a, b)) });
    let fits = |a: &str, b: &str| a.chars().count() + b.chars().count() < room;
    phrases.coalesce(|a, b| if fits(&a, &b) { join(a, b) } else { Err((a, b)) }).collect()
}

/// The lines as one entry, which its `level` (top or bottom) line aligns with the row.
fn stacked(lines: &[String], level: char, alignment: char) -> String {
    if let [only] = lines {
        return escape(only);
    }
    let lines = lines.iter().map(|line| escape(line)).join("\\\\{}");
    format!("\\begin{{tabular}}[{level}]{{@{{}}{alignment}@{{}}}}{lines}\\end{{tabular}}")
}

fn line(mut cells: impl Iterator<Item = String>) -> String {
    let line = cells.join(" & ");
    // The rule or the line before would take these for its argument.
    let guard = if line.trim_start().starts_with(['[', '*']) { "{}" } else { "" };
    format!("{guard}{line} \\\\\n")
}
