//! Weka's ARFF, dense or sparse.

use std::borrow::Cow;

use super::{TextTable, delimited::Fields};
use crate::{
    data::{File, file::lines},
    problem::Result,
};

/// Reads ARFF as a table, or gives `None` if the text does not start as ARFF does.
pub(super) fn read<'a>(file: &File, text: &'a str, memory: usize) -> Result<Option<TextTable<'a>>> {
    let mut lines =
        lines(text).map(|(n, line)| (n, line.trim())).filter(|(_, l)| !l.starts_with('%'));
    if lines.next().and_then(|(_, line)| after(line, "@relation")).is_none() {
        return Ok(None);
    }
    let (mut header, mut absent) = (Vec::new(), Fields::new());
    for (number, line) in lines.by_ref().take_while(|(_, line)| after(line, "@data").is_none()) {
        let Some(declaration) = after(line, "@attribute") else {
            return Err(file.problem_in(
                number,
                "this is no `@attribute` line",
                "put `@data` before the objects",
            ));
        };
        let (name, kind) = token(declaration, |symbol| symbol.is_whitespace() || symbol == '{');
        header.push(name.into_owned());
        // What a sparse row leaves out is 0, or the first of the listed values.
        let first =
            kind.trim().strip_prefix('{').map(|values| token(values, |s| ",}".contains(s)).0);
        absent.push(first.unwrap_or("0".into()));
    }
    let (lines, mut rows) = (Vec::from_iter(lines), Vec::new());
    file.afford(lines.len() * header.len() * size_of::<Cow<str>>(), memory)?;
    for (number, line) in lines {
        let Some(pairs) = line.strip_prefix('{') else {
            rows.push((number, fields(line)));
            continue;
        };
        let (mut row, mut rest) = (absent.clone(), pairs.trim_end_matches('}').trim());
        while !rest.is_empty() {
            let (place, tail) = token(rest, char::is_whitespace);
            let entry = place.parse().ok().and_then(|place: usize| row.get_mut(place));
            let cause = || format!("there is no attribute number `{place}`");
            let entry =
                entry.ok_or_else(|| file.problem_in(number, cause(), "count them from 0"))?;
            (*entry, rest) = token(tail, |symbol| symbol == ',');
            rest = rest.trim_start_matches([',', ' ']);
        }
        rows.push((number, row));
    }
    Ok(Some(TextTable { header: Some(header), rows, separator: ',' }))
}

fn after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest)
}

fn fields(mut line: &str) -> Fields<'_> {
    let mut fields = Vec::new();
    loop {
        let (field, rest) = token(line, |symbol| [',', '\t', '%'].contains(&symbol));
        fields.push(field);
        match rest.trim_start_matches(' ').strip_prefix([',', '\t']) {
            Some(rest) => line = rest,
            None => return fields,
        }
    }
}

/// The first value, in either sort of quotes or else up to its end, and the rest of the text.
fn token(text: &str, is_end: impl Fn(char) -> bool) -> (Cow<'_, str>, &str) {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|symbol| ['\'', '"'].contains(symbol)) else {
        let (token, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        return (token.trim().into(), rest);
    };
    let (mut token, mut symbols) = (String::new(), text[1..].chars());
    while let Some(symbol) = symbols.next().filter(|&symbol| symbol != quote) {
        token.extend(if symbol == '\\' { symbols.next() } else { Some(symbol) });
    }
    (token.into(), symbols.as_str())
}
