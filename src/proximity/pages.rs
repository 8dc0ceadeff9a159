//! Memory for large matrices. The first touch of small pages costs more than most measures do.

/// In huge pages, where the system has them.
pub fn zeros(count: usize) -> Vec<f32> {
    #[allow(unused_mut)]
    let mut values = vec![0.0; count];
    #[cfg(target_os = "linux")]
    prefer_huge_pages(&mut values);
    values
}

#[cfg(target_os = "linux")]
fn prefer_huge_pages(values: &mut [f32]) {
    use rustix::mm::{Advice, madvise};
    const HUGE_PAGE: usize = 2 << 20;
    let inside = values.get_mut(values.as_ptr().align_offset(HUGE_PAGE)..).unwrap_or_default();
    let bytes = size_of_val(inside) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: The range lies within `values`, and this advice changes no content.
        let _ = unsafe { madvise(inside.as_mut_ptr().cast(), bytes, Advice::LinuxHugepage) };
    }
}
