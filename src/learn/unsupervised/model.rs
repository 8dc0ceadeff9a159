//! Fitted clusters.

use std::f64::consts::TAU;

use faer::Mat;
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Outcome, nearest, squared_distance};
use crate::{
    learn::gaussians::{Gaussian, posteriors},
    learn::{
        Model, Prediction, Setting, Summary, Trace, Training, Value, class_count,
        decision::first_best,
        frame::Frame,
        insight::{Insight, Part, plane},
    },
    metrics::Cluster,
    proximity::{Matrix, vectors::Vectors},
};

/// The points on a Gaussian's contour.
const CONTOUR: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub enum Centres {
    Objects(Vec<usize>),
    /// Within the frame. Only a mixture has Gaussians.
    Points {
        frame: Frame,
        points: Vectors,
        gaussians: Vec<Gaussian>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Clusters {
    centres: Centres,
    /// By cluster: the classes' shares of its training objects, and the largest's class.
    #[serde(alias = "verdicts")]
    predictions: Vec<Prediction>,
    #[serde(skip)]
    course: Course,
}

/// What only a fresh fit knows.
#[derive(Clone, Default)]
struct Course {
    trace: Trace,
    sigma: Option<f64>,
    start: Option<Vectors>,
    /// Each training object with its largest weight in the last step.
    weights: Vec<(usize, f64)>,
}

impl Clusters {
    pub(super) fn of_objects(training: &Training, objects: Vec<usize>, trace: Trace) -> Self {
        Self::new(training, Centres::Objects(objects), Course { trace, ..Course::default() })
    }

    /// The objective and σ come back in the data's units.
    pub(super) fn of_points(
        training: &Training,
        frame: Frame,
        start: Vectors,
        outcome: Outcome,
    ) -> Self {
        let Outcome { centres: points, gaussians, weights, sigma, mut trace } = outcome;
        for (_, objective) in &mut trace.0 {
            match sigma {
                _ if !gaussians.is_empty() => {
                    *objective -= points.features() as f64 * frame.unit.ln()
                }
                None => *objective *= frame.unit.powi(2),
                Some(_) => {}
            }
        }
        let course = Course {
            trace,
            sigma: sigma.map(|sigma| sigma * frame.unit),
            start: Some(start),
            weights: izip!(training.objects.iter().copied(), weights).collect(),
        };
        Self::new(training, Centres::Points { frame, points, gaussians }, course)
    }

    fn new(training: &Training, centres: Centres, course: Course) -> Self {
        let clusters = centres
            .assign(training.matrix, training.objects)
            .into_iter()
            .map(|cluster| cluster.number);
        let by_cluster = clusters.zip(training.labels.iter().copied()).into_group_map();
        let prediction = |number| {
            let labels = by_cluster.get(&number).map_or(training.labels, Vec::as_slice);
            let mut scores = vec![0.0; class_count(training.labels)];
            labels
                .iter()
                .counts()
                .into_iter()
                .for_each(|(&class, count)| scores[class] = count as f64 / labels.len() as f64);
            Prediction::new(first_best(labels.iter().copied(), &scores), scores)
        };
        Self { predictions: (0..centres.count()).map(prediction).collect(), centres, course }
    }
}

impl Centres {
    fn count(&self) -> usize {
        match self {
            Self::Objects(objects) => objects.len(),
            Self::Points { points, .. } => points.objects(),
        }
    }

    /// To the nearest centre, or to the likeliest Gaussian.
    fn assign(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Cluster> {
        let cluster = |(number, error)| Cluster { number, error, log_likelihood: None };
        let (frame, centres, gaussians) = match self {
            Self::Points { frame, points, gaussians } => (frame, points, gaussians),
            Self::Objects(centres) => {
                return objects
                    .iter()
                    .map(|&i| cluster(nearest(centres.iter().map(|&j| matrix.get(i, j).into()))))
                    .collect();
            }
        };
        let (points, area) = (frame.points(matrix, objects), frame.unit.powi(2));
        let to_centres =
            |point| nearest(centres.rows().map(|centre| area * squared_distance(point, centre)));
        let mut clusters = points.rows().map(to_centres).map(cluster).collect_vec();
        if !gaussians.is_empty() {
            let (shares, totals) = posteriors(gaussians, &points.by_feature());
            for (i, (cluster, total)) in izip!(&mut clusters, totals).enumerate() {
                cluster.number = nearest(shares.iter().map(|own| -own[i])).0;
                cluster.log_likelihood = Some(total - points.features() as f64 * frame.unit.ln());
            }
        }
        clusters
    }
}

impl Model for Clusters {
    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let clusters = self.centres.assign(matrix, objects).into_iter();
        clusters
            .map(|cluster| Prediction {
                cluster: Some(cluster),
                ..self.predictions[cluster.number].clone()
            })
            .collect()
    }

    fn columns(&self) -> Option<Vec<usize>> {
        if let Centres::Objects(objects) = &self.centres { Some(objects.clone()) } else { None }
    }

    fn summary(&self) -> Summary {
        let (prototypes, size) =
            (self.columns().into_iter().flatten().sorted().collect(), self.centres.count());
        let derived = Setting::default().with("clusters", Value::Count(size));
        Summary { prototypes, size, derived, ..Summary::after(&self.course.trace) }
            .with_sigma(self.course.sigma)
    }

    fn save(&self) -> Option<Json> {
        serde_json::to_value(self).ok()
    }

    fn insight(&self, training: &Training, with_plane: bool) -> Insight {
        let (Centres::Points { frame, points, gaussians }, true, 2) =
            (&self.centres, with_plane, training.matrix.columns())
        else {
            return Insight::default();
        };
        let starts = self
            .course
            .start
            .iter()
            .flat_map(Vectors::rows)
            .map(|start| (Part::Start, start.to_vec()));
        let centres = izip!(points.rows(), &self.predictions)
            .map(|(point, prediction)| (Part::Prototype(prediction.class), point.to_vec()));
        let contours = gaussians.iter().cartesian_product(0..CONTOUR).map(|(gaussian, step)| {
            let (sine, cosine) = (TAU * step as f64 / CONTOUR as f64).sin_cos();
            (Part::Contour, gaussian.point(|axis| 2.0 * [cosine, sine][axis]))
        });
        let others = contours
            .chain(starts)
            .chain(centres)
            .map(|(part, point)| (part, frame.restored(&point)));
        let regions = |grid: &Matrix, all: &[usize]| {
            self.centres.assign(grid, all).iter().map(|cluster| cluster.number).collect()
        };
        let mut plane = plane(training.matrix, &Mat::identity(2, 2), others, regions);
        self.course
            .weights
            .iter()
            .for_each(|&(object, weight)| plane[object].weight = Some(weight as f32));
        Insight { plane, ..Insight::default() }
    }
}
