use ndarray::{Array2, array};

fn main() -> Result<(), proxlab::Problem> {
    let (pitches, birds) =
        ([1.0, 2.0, 3.0, 7.0, 8.0, 9.0f32], ["owl", "owl", "owl", "wren", "wren", "wren"]);
    let distances = Array2::from_shape_fn((6, 6), |(i, j)| (pitches[i] - pitches[j]).abs());
    let model = proxlab::Classifier::fit("type = 'mglvq1'", &distances, &birds, 0)?;
    assert_eq!(model.prototypes(), [1, 4]);
    assert_eq!(model.predict(&array![[5.0, 4.0, 3.0, 1.0, 2.0, 3.0]])?, ["wren"]);
    Ok(())
}
