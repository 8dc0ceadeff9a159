//! A figure is drawn once, as SVG, and converted from that.

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};
use krilla::{
    Document, SerializeSettings,
    configure::{ConfigurationBuilder, PdfVersion},
    geom::Size,
    page::PageSettings,
};
use krilla_svg::{SurfaceExt, SvgSettings};
use png::{ColorType, Compression, Encoder, PixelDimensions, Unit};
use resvg::{tiny_skia, usvg};

use super::font;

const PNG_DPI: f32 = 300.0;
const POINTS_PER_INCH: f32 = 72.0;
const MM_PER_INCH: f32 = 25.4;

static OPTIONS: LazyLock<usvg::Options> = LazyLock::new(|| {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(font::bytes().into());
    options
});

pub struct Drawing {
    pub svg: String,
    pub width: f64,
    pub height: f64,
    /// How it is not as it was asked for.
    pub flaws: Vec<String>,
}

impl Drawing {
    pub const FORMATS: &[&str] = &["svg", "pdf", "png"];

    /// The drawing's files, in the order of [`FORMATS`](Self::FORMATS).
    pub fn files(&self) -> [Vec<u8>; 3] {
        let tree = usvg::Tree::from_str(&self.svg, &OPTIONS).expect("our own SVG");
        let (pdf, png) = rayon::join(|| pdf(&tree), || png(&tree));
        [self.svg.clone().into(), pdf, png]
    }
}

fn pdf(tree: &usvg::Tree) -> Vec<u8> {
    let scale = POINTS_PER_INCH / OPTIONS.dpi;
    let size =
        Size::from_wh(tree.size().width() * scale, tree.size().height() * scale).expect("a size");
    // pdfLaTeX warns of any later version.
    let configuration =
        ConfigurationBuilder::new().with_version(PdfVersion::Pdf15).finish().expect("no validator");
    let settings = SerializeSettings { configuration, enable_tagging: false, ..Default::default() };
    let mut document = Document::new_with(settings);
    let mut page = document.start_page_with(PageSettings::new(size));
    page.surface().draw_svg(tree, size, SvgSettings::default());
    page.finish();
    document.finish().expect("our own SVG")
}

fn png(tree: &usvg::Tree) -> Vec<u8> {
    let (size, scale) = (tree.size(), PNG_DPI / OPTIONS.dpi);
    let [width, height] = [size.width(), size.height()].map(|side| (side * scale).round());
    let mut pixels = tiny_skia::Pixmap::new(width as u32, height as u32).expect("a bounded size");
    pixels.fill(tiny_skia::Color::WHITE);
    let transform = tiny_skia::Transform::from_scale(width / size.width(), height / size.height());
    resvg::render(tree, transform, &mut pixels.as_mut());
    let colours: Vec<[u8; 3]> =
        pixels.data().as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    encode(colours.as_flattened(), [pixels.width(), pixels.height()], |encoder| {
        let per_metre = (1000.0 * PNG_DPI / MM_PER_INCH).round() as u32;
        encoder.set_pixel_dims(Some(PixelDimensions {
            xppu: per_metre,
            yppu: per_metre,
            unit: Unit::Meter,
        }));
        encoder.set_color(ColorType::Rgb);
    })
}

pub(super) fn encode(
    data: &[u8],
    [width, height]: [u32; 2],
    configure: impl FnOnce(&mut Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, height);
    encoder.set_compression(Compression::Fast);
    configure(&mut encoder);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(data));
    written.expect("data of that size, into memory");
    bytes
}

pub fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
