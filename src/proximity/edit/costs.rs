//! The edit distance as a spec names it, and what each edit costs.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Alignments;
use crate::{
    parameter::{Domain, Parameter, Setting, Value},
    problem::Refusal,
    proximity::{
        Collection, Kind, Strings,
        blocks::Source,
        measure::{Basis, FittedMeasure, Measure, Properties},
    },
};

/// Costs are whole numbers of thousandths, which keeps the sums exact.
pub const COST_STEPS: f64 = 1000.0;
const MAX_COST: f64 = 1e6;
/// The most symbols in a string. Comparing two such strings takes about a second.
const MAX_LENGTH: usize = 100_000;

pub struct Edit;

impl Measure for Edit {
    fn name(&self) -> &'static str {
        "edit"
    }

    fn kinds(&self) -> &'static [Kind] {
        &[Kind::Strings]
    }

    fn parameters(&self) -> Vec<Parameter> {
        let table = |name, help| Parameter {
            name,
            domain: Domain::Nested(0),
            default: "none".into(),
            help,
        };
        vec![
            Parameter {
                name: "measure.indel",
                domain: Domain::Between(COST_STEPS.recip(), MAX_COST),
                default: Value::Number(1.0),
                help: "the cost of an insertion or a deletion",
            },
            table(
                "measure.levels",
                "a number for each symbol; a substitution costs their difference",
            ),
            table("measure.substitutions", "the costs of some substitutions, as in `{ AG = 0.5 }`"),
        ]
    }

    fn properties(&self, setting: &Setting) -> Result<Properties, Refusal> {
        let is_plain = EditCosts::new(setting)? == EditCosts::default();
        let title = if is_plain { "the edit distance" } else { "a weighted edit distance" };
        Ok(Properties { is_costly: true, ..Properties::titled(title) })
    }

    fn check(
        &self,
        setting: &Setting,
        objects: &dyn Collection,
        name: &dyn Fn(usize) -> String,
    ) -> Result<(), Refusal> {
        let (Strings(strings), levels) = (objects.of_type(), EditCosts::new(setting)?.levels);
        for (object, string) in strings.iter().enumerate() {
            if string.chars().count() > MAX_LENGTH {
                let cause = format!("string {} has more than {MAX_LENGTH} symbols", name(object));
                return Err([cause, "give one string a line, or set `measure = \"ncd\"`".into()]);
            }
            if let Some(levels) = &levels
                && let Some(symbol) = string.chars().find(|symbol| !levels.contains_key(symbol))
            {
                let cause =
                    format!("the symbol `{symbol}` in string {} has no level", name(object));
                return Err([cause, "add it to the measure's `levels`".into()]);
            }
        }
        Ok(())
    }

    fn fit(
        &self,
        setting: &Setting,
        _: &dyn Collection,
        _: Basis,
    ) -> Result<Box<dyn FittedMeasure>, String> {
        Ok(Box::new(EditCosts::new(setting).map_err(|[cause, _]| cause)?))
    }
}

#[typetag::serde]
impl FittedMeasure for EditCosts {
    fn among(&self, objects: &dyn Collection) -> Result<Source, String> {
        Ok(Arc::new(Alignments::new(&objects.of_type::<Strings>().0, self)))
    }
}

/// The costs of edits, in units of 1 / [`COST_STEPS`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditCosts {
    /// Of an insertion or a deletion; positive.
    pub indel: i64,
    /// A substitution costs the difference of its symbols' levels, or 1 if there are no levels.
    pub levels: Option<BTreeMap<char, i64>>,
    /// What some substitutions cost instead, by their two symbols in rising order.
    pub substitutions: BTreeMap<char, BTreeMap<char, i64>>,
}

impl Default for EditCosts {
    fn default() -> Self {
        Self { indel: COST_STEPS as i64, levels: None, substitutions: BTreeMap::new() }
    }
}

impl EditCosts {
    fn new(setting: &Setting) -> Result<Self, Refusal> {
        let table = |name| setting.nested::<BTreeMap<String, f64>>(name);
        let indel = steps("indel", setting.number("measure.indel").unwrap_or(1.0))?;
        let level = |(symbol, level): (String, f64)| match symbol.parse() {
            Ok(parsed) => Ok((parsed, steps(&symbol, level)?)),
            Err(_) => Err([
                format!("`{symbol}` is not one symbol"),
                "give each character its own level".into(),
            ]),
        };
        let levels = table("measure.levels")
            .map(|all| all.into_iter().map(level).try_collect())
            .transpose()?;
        let mut substitutions = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (pair, cost) in table("measure.substitutions").into_iter().flatten() {
            let refuse =
                |cause: &str, remedy: &str| Err([format!("`{pair}` {cause}"), remedy.into()]);
            let Some([a, b]) = pair.chars().sorted().collect_array().filter(|[a, b]| a != b) else {
                return refuse("is not two different symbols", "write it like `AG = 0.5`");
            };
            let cost = steps(&pair, cost)?;
            if cost < 0 {
                return refuse("has a negative cost", "write a number from 0 up");
            }
            if substitutions
                .entry(a)
                .or_default()
                .insert(b, cost)
                .is_some_and(|other| other != cost)
            {
                return refuse("has two costs", "a substitution costs the same both ways");
            }
        }
        Ok(Self { indel, levels, substitutions })
    }

    /// What aligning `a` with `b` saves over deleting one and inserting the other.
    pub(super) fn saving(&self, a: char, b: char) -> i64 {
        let listed = self.substitutions.get(&a.min(b)).and_then(|costs| costs.get(&a.max(b)));
        let substitution = match (listed, &self.levels) {
            (Some(&cost), _) => cost,
            (None, Some(levels)) => (levels[&a] - levels[&b]).abs(),
            (None, None) => i64::from(a != b) * COST_STEPS as i64,
        };
        (2 * self.indel - substitution).max(0)
    }
}

fn steps(key: &str, cost: f64) -> Result<i64, Refusal> {
    let steps = cost * COST_STEPS;
    if cost.abs() > MAX_COST || (steps - steps.round()).abs() > 1e-6 {
        let remedy = format!("write a number within ±{MAX_COST} with at most three decimals");
        return Err([format!("`{key}` can't be {cost}"), remedy]);
    }
    Ok(steps.round() as i64)
}
