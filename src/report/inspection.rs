//! What `runner inspect` has found, as JSON and in words.

use itertools::Itertools;
use serde::Serialize;

use super::{one_line, plain_table};
use crate::{
    data::Kind,
    pipeline::{Inspected, RankErrors},
    problem::{Result, counted, name_of},
    proximity::taxonomy::{Property, Verdict, type_of},
    results::class_order,
};

/// More classes than this are summed up in the text.
const MAX_CLASSES: usize = 12;

#[derive(Serialize)]
pub struct Inspection {
    pub objects: usize,
    pub kind: Kind,
    pub measure: Option<String>,
    /// Empty without labels.
    pub classes: Vec<Class>,
    /// The objects on which the inequalities, the spectrum and the corrections were checked.
    pub sample: usize,
    pub properties: Vec<Finding>,
    pub r#type: Option<&'static str>,
    pub signature: [usize; 3],
    pub tolerance: f64,
    pub negative_share: f64,
    pub eigenvalue_range: [f64; 2],
    pub k: usize,
    /// Under each correction, and against a second matrix.
    pub rank_errors: Vec<Change>,
    pub models: Vec<Advice>,
}

#[derive(Serialize)]
pub struct Class {
    label: String,
    objects: usize,
}

#[derive(Serialize)]
pub struct Finding {
    property: Property,
    name: &'static str,
    holds: bool,
    violations: u64,
    share: f64,
    example: Option<String>,
}

#[derive(Serialize)]
pub struct Change {
    name: String,
    nre: f64,
    k_are: f64,
}

#[derive(Serialize)]
pub struct Advice {
    types: &'static str,
    advice: String,
}

impl Inspection {
    pub fn new(
        inspected: &Inspected,
        measure: Option<String>,
        k: usize,
        tolerance: Option<f64>,
    ) -> Result<Self> {
        let (data, verdicts, spectrum) =
            (inspected.data, inspected.verdicts(), inspected.spectrum(tolerance)?);
        let sizes = data.labels.iter().counts();
        let class =
            |class: usize| Class { label: data.classes[class].clone(), objects: sizes[&class] };
        let signature = spectrum.signature;
        let mut inspection = Self {
            objects: data.labels.len(),
            kind: inspected.kind,
            classes: class_order(&data.classes)
                .into_iter()
                .filter(|_| data.classes.len() > 1)
                .map(class)
                .collect(),
            sample: inspected.sample.len(),
            properties: verdicts.iter().map(|verdict| finding(inspected, verdict)).collect(),
            r#type: type_of(&verdicts, inspected.larger_is_closer()),
            signature: [signature.positive, signature.negative, signature.zero],
            tolerance: spectrum.tolerance,
            negative_share: spectrum.negative_share,
            eigenvalue_range: spectrum.extremes,
            rank_errors: Vec::new(),
            models: Vec::new(),
            measure,
            k,
        };
        inspected
            .corrections(k)?
            .into_iter()
            .for_each(|(name, errors)| inspection.add(name, errors));
        inspection.models = inspection.advice();
        Ok(inspection)
    }

    pub fn add(&mut self, name: &str, RankErrors { all, near }: RankErrors) {
        self.rank_errors.push(Change { name: name.into(), nre: all, k_are: near });
    }

    pub fn holds(&self, property: Property) -> bool {
        self.properties[property as usize].holds
    }

    fn advice(&self) -> Vec<Advice> {
        let is_negative = self.kind == Kind::Dissimilarity && !self.holds(Property::NonNegativity);
        let symmetrize =
            if self.holds(Property::Symmetry) { "" } else { "only with `symmetrize = true`; " };
        let is_definite = self.signature[1] == 0;
        let nearest = match self.kind {
            _ if is_negative => {
                "only after a `correction`, since some dissimilarities are negative"
            }
            Kind::Kernel if !is_definite => {
                "after a `correction`; without one, negative distances count as 0"
            }
            _ if !self.holds(Property::Principle) => {
                "suit as they are, but some objects are nearer to others than to themselves: try a `correction` too"
            }
            _ => "suit as they are",
        };
        let others = match is_definite {
            true => ["suit", "suit; the kernel is positive semi-definite"],
            false => [
                "run, but their distances can be negative: try a `correction`",
                "need a `correction` to be convex: tune it among clip, flip and square",
            ],
        };
        let advice = |types, advice| Advice { types, advice };
        vec![
            advice("mrslvq, mglvq1, mglvq2, mnpc, knn", nearest.into()),
            advice("relational-glvq, relational-rslvq", format!("{symmetrize}{}", others[0])),
            advice("svm, kernel-glvq, kernel-rslvq", format!("{symmetrize}{}", others[1])),
        ]
    }

    pub fn text(&self) -> String {
        let kind = name_of(&Kind::NAMED, self.kind);
        let measure =
            self.measure.as_ref().map(|measure| format!(" from {measure}")).unwrap_or_default();
        let sizes = self.classes.iter().map(|class| class.objects).minmax().into_option();
        let classes = match sizes {
            None => "They have no labels.".into(),
            Some((least, most)) if self.classes.len() > MAX_CLASSES => {
                format!("{} classes of {least} to {most} objects.", self.classes.len())
            }
            _ => format!(
                "Classes: {}.",
                self.classes
                    .iter()
                    .map(|c| format!("{} ({})", one_line(&c.label), c.objects))
                    .join(", ")
            ),
        };
        let mut parts =
            vec![format!("A {kind} of {}{measure}.\n{classes}", counted(self.objects, "object"))];
        if self.sample < self.objects {
            parts[0] += &format!(
                "\nThe two inequalities, the spectrum and the corrections are those of a sample of {}.",
                self.sample
            );
        }

        let header = |titles: &[&str]| titles.iter().map(ToString::to_string).collect();
        let property = |Finding { name, holds, share, example, .. }: &Finding| {
            let share =
                if *share < 1e-4 { "< 0.01%".into() } else { format!("{:.2}%", 100.0 * share) };
            let [holds, share] =
                if *holds { ["yes".into(), String::new()] } else { ["no".into(), share] };
            vec![
                name.to_string(),
                holds,
                share,
                example.as_deref().map(one_line).unwrap_or_default(),
            ]
        };
        parts.push(plain_table(
            header(&["Property", "Holds", "Violations", "Worst example"]),
            self.properties.iter().map(property).collect(),
            2..3,
        ));
        let ([positive, negative, zero], [least, most]) = (self.signature, self.eigenvalue_range);
        let part = if self.holds(Property::Symmetry) { "" } else { "symmetric part of the " };
        let of = if self.kind == Kind::Dissimilarity { "double-centred matrix" } else { "matrix" };
        parts.push(format!(
            "Type: {}.\nSignature of the {part}{of}: ({positive}, {negative}, {zero}), with 0 up to {:.1e}.\n\
             Its eigenvalues run from {least:.2e} to {most:.2e}, and the negative ones make {:.1}% of the spectrum.",
            self.r#type.unwrap_or("none of the taxonomy's, since the first property fails"),
            self.tolerance,
            100.0 * self.negative_share,
        ));
        let change = |c: &Change| {
            vec![one_line(&c.name), format!("{:.3}", c.nre), format!("{:.3}", c.k_are)]
        };
        parts.push(plain_table(
            header(&["Change of ranks", "NRE", &format!("{}-ARE", self.k)]),
            self.rank_errors.iter().map(change).collect(),
            1..3,
        ));
        let advice = |advice: &Advice| vec![advice.types.into(), advice.advice.clone()];
        parts.push(plain_table(
            header(&["Models", "On these data"]),
            self.models.iter().map(advice).collect(),
            0..0,
        ));
        parts.join("\n\n") + "\n"
    }
}

fn finding(
    inspected: &Inspected,
    &Verdict { property, cases, violations, ref example }: &Verdict,
) -> Finding {
    let is_similarity = inspected.larger_is_closer();
    let by_kind = |of_dissimilarity, of_similarity| {
        if is_similarity { of_similarity } else { of_dissimilarity }
    };
    let name = match property {
        Property::Principle => by_kind("minimum principle", "maximum principle"),
        Property::NonNegativity => "non-negativity",
        Property::WeakConsistency => "weak consistency",
        Property::StrongConsistency => "strong consistency",
        Property::Reflexivity => by_kind("reflexivity", "diagonal of 1"),
        Property::Symmetry => "symmetry",
        Property::Definiteness => "definiteness",
        Property::Triangle => by_kind("triangle inequality", "reverse triangle inequality"),
        Property::Ultra => by_kind("ultrametric inequality", "ultra inequality"),
    };
    let (matrix, letter) = (&inspected.matrix, by_kind("d", "s"));
    let entry = |(i, j): (usize, usize)| {
        format!(
            "{letter}({}, {}) = {}",
            inspected.data.name(i),
            inspected.data.name(j),
            matrix.get(i, j)
        )
    };
    let entries = |objects: &Vec<usize>| match (property, &objects[..]) {
        (Property::StrongConsistency, &[i]) => vec![(i, i), (0, 0)],
        (_, &[i]) => vec![(i, i)],
        (Property::NonNegativity, &[i, j]) => vec![(i, j)],
        (Property::Symmetry, &[i, j]) => vec![(i, j), (j, i)],
        (_, &[i, j]) if matrix.get(i, i) == matrix.get(j, j) => vec![(i, j), (i, i)],
        (_, &[i, j]) => vec![(i, j), (i, i), (j, j)],
        (Property::Triangle, &[i, j, k]) if is_similarity => vec![(i, k), (i, j), (j, k), (j, j)],
        (_, objects) => {
            vec![(objects[0], objects[2]), (objects[0], objects[1]), (objects[1], objects[2])]
        }
    };
    let example =
        example.as_ref().map(|objects| entries(objects).into_iter().map(entry).join(", "));
    Finding {
        property,
        name,
        holds: violations == 0,
        violations,
        share: violations as f64 / cases.max(1) as f64,
        example,
    }
}
