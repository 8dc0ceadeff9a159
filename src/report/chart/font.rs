//! The built-in font: the room that text takes in it, and lines that fit.

use std::{collections::BTreeSet, sync::LazyLock};

use allsorts::{
    binary::read::ReadScope,
    subset::{CmapTarget, SubsetProfile},
    tables::OpenTypeFont,
};
use itertools::Itertools;
use ttf_parser::Face;

use crate::report::one_line;

pub const FAMILY: &str = "DejaVu Sans";
/// 7 points.
pub const SIZE: f64 = 2.47;
/// The distance from one line to the next.
pub const LINE: f64 = 3.0;

static FACE: LazyLock<Face> = LazyLock::new(|| Face::parse(bytes(), 0).expect("a sound font"));

pub fn bytes() -> &'static [u8] {
    dejavu::sans::regular()
}

pub fn has(symbol: char) -> bool {
    FACE.glyph_index(symbol).is_some()
}

/// The font with only these symbols, for an SVG file to carry.
pub fn subset(symbols: &BTreeSet<char>) -> Vec<u8> {
    let glyphs = symbols.iter().filter_map(|&symbol| Some(FACE.glyph_index(symbol)?.0));
    let glyphs = [0].into_iter().chain(glyphs).unique().collect_vec();
    let font = ReadScope::new(bytes()).read::<OpenTypeFont>().expect("a sound font");
    let tables = font.table_provider(0).expect("a sound font");
    let with_hints = SubsetProfile::parse_custom("cvt,fpgm,prep".into()).expect("names of tables");
    allsorts::subset::subset(&tables, &glyphs, &with_hints, CmapTarget::Unicode)
        .expect("its glyphs")
}

/// What the font lacks gets the square that a viewer's own font may need.
pub fn width(text: &str) -> f64 {
    let em = FACE.units_per_em();
    let advance = |symbol| FACE.glyph_hor_advance(FACE.glyph_index(symbol)?);
    text.chars().map(|symbol| f64::from(advance(symbol).unwrap_or(em))).sum::<f64>() * SIZE
        / f64::from(em)
}

pub fn widest(texts: impl IntoIterator<Item: AsRef<str>>) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref())).fold(0.0, f64::max)
}

/// At most `most` lines within `room`. What is still too long loses its middle, since like names
/// tend to differ at their ends.
pub fn wrap(text: &str, room: f64, most: usize) -> Vec<String> {
    let (text, mut lines) = (one_line(text), Vec::new());
    let mut rest = text.trim();
    while !rest.is_empty() {
        let end = fitting(rest.chars(), room);
        if end == rest.len() {
            lines.push(rest.into());
        } else if lines.len() + 1 >= most {
            let room = room - width("…");
            let head =
                if lines.is_empty() { &rest[..fitting(rest.chars(), room / 2.0)] } else { "" };
            let tail = &rest[rest.len() - fitting(rest.chars().rev(), room - width(head))..];
            lines.push(format!("{head}…{tail}"));
        } else {
            let after_break = rest[..end].rfind([' ', '_', '-', '/']).map(|place| place + 1);
            let end = if rest[end..].starts_with(' ') { end } else { after_break.unwrap_or(end) };
            lines.push(rest[..end].trim_end().into());
            rest = rest[end..].trim_start();
            continue;
        }
        break;
    }
    lines
}

/// The bytes of as many `symbols` as fit, and of one at least.
fn fitting(symbols: impl Iterator<Item = char>, room: f64) -> usize {
    let mut used = 0.0;
    let fits = symbols.enumerate().take_while(|&(place, symbol)| {
        used += width(symbol.encode_utf8(&mut [0; 4]));
        place == 0 || used <= room + 1e-6
    });
    fits.map(|(_, symbol)| symbol.len_utf8()).sum()
}
