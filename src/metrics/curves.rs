//! What a threshold on one class's scores can achieve: the ROC and the precision–recall curve.

/// The false and the true positives as the threshold falls, from none to all. Tied scores pass
/// together.
pub struct Thresholds(Vec<(f64, f64)>);

impl Thresholds {
    /// Takes each object's score and whether it is positive. There must be objects of both sorts.
    pub fn new(mut objects: Vec<(f64, bool)>) -> Option<Self> {
        objects.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut alarms, mut hits) = (0.0, 0.0);
        let mut counts = vec![(alarms, hits)];
        for tied in objects.chunk_by(|a, b| a.0 == b.0) {
            let positives = tied.iter().filter(|(_, is_positive)| *is_positive).count();
            hits += positives as f64;
            alarms += (tied.len() - positives) as f64;
            counts.push((alarms, hits));
        }
        (alarms * hits > 0.0).then_some(Self(counts))
    }

    fn totals(&self) -> (f64, f64) {
        self.0[self.0.len() - 1]
    }

    /// The chance that a positive object scores above a negative one, with a tie counting ½.
    pub fn auroc(&self) -> f64 {
        let (negatives, positives) = self.totals();
        let wins = self.0.array_windows().map(|[a, b]| (b.0 - a.0) * (a.1 + b.1) / 2.0);
        wins.sum::<f64>() / (positives * negatives)
    }

    /// The area under the steps of [`precision_at`](Self::precision_at).
    pub fn average_precision(&self) -> f64 {
        let areas = self.0.array_windows().map(|[a, b]| (b.1 - a.1) * b.1 / (b.0 + b.1));
        areas.sum::<f64>() / self.totals().1
    }

    /// The highest true positive rate at this false positive rate; a tie is crossed in a line.
    pub fn tpr_at(&self, fpr: f64) -> f64 {
        let (negatives, positives) = self.totals();
        let alarms = fpr * negatives;
        let next = self.0.partition_point(|counts| counts.0 <= alarms);
        let (before, Some(after)) = (self.0[next - 1], self.0.get(next)) else { return 1.0 };
        (before.1 + (after.1 - before.1) * (alarms - before.0) / (after.0 - before.0)) / positives
    }

    /// The precision at the highest threshold that reaches this recall, and one object.
    pub fn precision_at(&self, recall: f64) -> f64 {
        let wanted = (recall * self.totals().1).max(1.0);
        let (alarms, hits) = self.0[self.0.partition_point(|counts| counts.1 < wanted)];
        hits / (alarms + hits)
    }
}
