//! Conditions that must all hold, as the tables of keys that our rules are made of.

use serde_json::{Value, json};

use super::expression::Branch;

const MOST_CLAUSES: usize = 64;

#[derive(Clone, PartialEq)]
pub enum Key {
    Named(&'static str),
    /// One of the tool's arguments.
    Input(String),
}

/// Holds if every expression matches its key, and none of `unless` holds.
#[derive(Clone, Default)]
pub struct Clause {
    pub required: Vec<(Key, String)>,
    pub unless: Vec<Clause>,
}

impl Clause {
    fn of(key: &Key, branch: Branch) -> Clause {
        Clause {
            required: branch.required.into_iter().map(|expression| (key.clone(), expression)).collect(),
            unless: branch.unless.into_iter().map(|branch| Clause::of(key, branch)).collect(),
        }
    }

    /// `tools` are the kinds of call that the rule is about.
    pub fn to_table(&self, tools: &[String]) -> Value {
        let mut table = json!({});
        let mut unless: Vec<Value> = self.unless.iter().map(|clause| clause.to_exception(tools)).collect();
        for (key, expression) in &self.required {
            let slot = match key {
                Key::Named(name) => &mut table[name],
                Key::Input(name) => &mut table["input"][name],
            };
            if slot.is_null() {
                *slot = json!(format!("re:{expression}"));
                continue;
            }
            // A list in a key would mean either, so a second pattern has to say "unless it is missing".
            let second = Clause { required: vec![(key.clone(), expression.clone())], unless: Vec::new() };
            unless.push(Clause { required: Vec::new(), unless: vec![second] }.to_exception(tools));
        }
        table["unless"] = unless.into();
        table
    }

    fn to_exception(&self, tools: &[String]) -> Value {
        let table = self.to_table(tools);
        // An exception must select something by a key of its own.
        let any_call = if tools.is_empty() { json!("*") } else { json!(tools) };
        if self.required.is_empty() { json!({ "tool": any_call, "unless": table["unless"] }) } else { table }
    }
}

/// The ways for one of `clauses` to hold, and for `key` to match one of `branches`, or if `is_negated`, none of them.
pub fn and(clauses: &[Clause], key: &Key, branches: Vec<Branch>, is_negated: bool) -> Result<Vec<Clause>, String> {
    let mut added: Vec<Clause> = branches.into_iter().map(|branch| Clause::of(key, branch)).collect();
    if is_negated {
        added = vec![Clause { required: Vec::new(), unless: added }];
    }
    if clauses.len() * added.len() > MOST_CLAUSES {
        return Err("its look-arounds would take too many rules to spell out".to_owned());
    }
    let joined = |first: &Clause, second: &Clause| Clause {
        required: [&first.required[..], &second.required].concat(),
        unless: [&first.unless[..], &second.unless].concat(),
    };
    Ok(clauses.iter().flat_map(|first| added.iter().map(move |second| joined(first, second))).collect())
}
