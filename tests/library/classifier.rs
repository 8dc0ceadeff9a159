//! The public interface for arrays.

use ndarray::{Array2, array};
use proxlab::Classifier;

#[test]
fn features_are_classified_and_bad_input_is_named() {
    let (points, labels) =
        (array![[0.0, 0.0], [0.0, 1.0], [5.0, 0.0], [5.0, 1.0f32]], [7, 7, 3, 3]);
    let model = Classifier::fit("type = 'grlvq', epochs = 5", &points, &labels, 0).unwrap();
    assert_eq!(model.predict(&array![[4.0, 9.0], [-1.0, 0.5]]).unwrap(), [3, 7]);
    assert!(model.predict(&array![[4.0]]).unwrap_err().to_string().contains("rows of 2 values"));
    for (keys, data, cause) in [
        ("type = 'knn', kk = 1", Array2::zeros((4, 4)), "unknown key `kk`"),
        ("type = 'knn'", points, "rows of 4 values"),
        ("type = 'knn'", Array2::zeros((3, 3)), "4 labels"),
        ("type = 'mnpc'", -Array2::ones((4, 4)), "is negative"),
        ("type = 'knn', k = [1, 3]", Array2::zeros((4, 4)), "from a spec"),
        (
            "type = 'svm'",
            Array2::from_shape_fn((4, 4), |(i, _)| i as f32),
            "needs a symmetric matrix",
        ),
    ] {
        let problem = Classifier::fit(keys, &data, &labels, 0).err().unwrap().to_string();
        assert!(problem.contains(cause), "{problem}");
    }
}
