//! Says what an expression with look-arounds says, with several expressions that have none.
//!
//! At either end of an expression most look-arounds can simply be matched, which is exact. Any other becomes an
//! expression of its own: `A(?!B)C` is `AC` unless `AB`. The two may then match in different places of one text.

use super::tree::{Alternatives, Kind, Look, Node, alternatives_text, sequence_text};
use crate::drafts::hookify::differences::Differences;

const MOST_BRANCHES: usize = 32;
const DEEPEST_LOOK: usize = 2;

/// Holds for a text that matches all that is required and for which none of `unless` holds.
#[derive(Clone, Default)]
pub struct Branch {
    pub required: Vec<String>,
    pub unless: Vec<Branch>,
}

impl Branch {
    pub fn of(expression: String) -> Branch {
        Branch { required: vec![expression], unless: Vec::new() }
    }

    pub fn with_flags(self, flags: &str) -> Branch {
        let flagged = |expression: &String| format!("(?{flags}){expression}").replacen("(?m)(?i)", "(?im)", 1);
        Branch {
            required: self.required.iter().map(flagged).collect(),
            unless: self.unless.into_iter().map(|branch| branch.with_flags(flags)).collect(),
        }
    }
}

/// Whether nothing else has to match before, and after, a part of the expression.
#[derive(Clone, Copy)]
struct Ends {
    is_first: bool,
    is_last: bool,
}

const WHOLE: Ends = Ends { is_first: true, is_last: true };

pub fn split(mut tree: Alternatives, differences: &mut Differences) -> Result<Vec<Branch>, String> {
    // A `|` too many, which matches everything.
    if tree.iter().any(Vec::is_empty) && !tree.iter().all(Vec::is_empty) {
        differences.add("an empty alternative makes hookify's pattern match everything; it is left out");
        tree.retain(|nodes| !nodes.is_empty());
    }
    match_at_ends(&mut tree, WHOLE);
    let (looking, plain): (Alternatives, Alternatives) = tree.into_iter().partition(|it| it.iter().any(Node::has_look));
    let mut all = Vec::from_iter((!plain.is_empty()).then(|| Branch::of(alternatives_text(&plain))));
    for nodes in &looking {
        all.extend(branches(nodes, 0)?);
    }
    if !looking.iter().all(|nodes| is_anchored(nodes)) {
        differences.add("a look-around became a test of its own, which another place in the same text can also meet");
    }
    Ok(all)
}

fn branches(nodes: &[Node], depth: usize) -> Result<Vec<Branch>, String> {
    if depth > DEEPEST_LOOK {
        return Err("its look-arounds are nested too deeply".to_owned());
    }
    flatten(nodes)?.iter().map(|flat| branch(flat, depth)).collect()
}

fn match_at_ends(alternatives: &mut Alternatives, ends: Ends) {
    for nodes in alternatives {
        let count = nodes.len();
        for (index, node) in nodes.iter_mut().enumerate() {
            let here = Ends { is_first: ends.is_first && index == 0, is_last: ends.is_last && index + 1 == count };
            match &mut node.kind {
                Kind::Group { body, .. } if matches!(&*node.repeat, "" | "?") => match_at_ends(body, here),
                Kind::Look(look) => {
                    match_at_ends(&mut look.body, Ends { is_first: !look.is_ahead, is_last: look.is_ahead });
                    if let Some(body) =
                        matched(look).filter(|_| if look.is_ahead { here.is_last } else { here.is_first })
                    {
                        *node = Node::group(body);
                    }
                }
                _ => {}
            }
        }
    }
}

/// What can be matched in place of a look-around at an end.
fn matched(look: &Look) -> Option<Alternatives> {
    if !look.is_negative {
        return Some(look.body.clone());
    }
    let one_character = |nodes: &Vec<Node>| match &nodes[..] {
        [Node { kind: Kind::Character(text), repeat }] if repeat.is_empty() => Some(match &**text {
            "." => "[^\\n]".to_owned(),
            "-" | "&" | "~" => format!("\\{text}"),
            _ => text.clone(),
        }),
        _ => None,
    };
    let excluded: String = look.body.iter().map(one_character).collect::<Option<_>>()?;
    let edge = Kind::Anchor(if look.is_ahead { "$" } else { "^" }.to_owned());
    Some(vec![vec![Node::once(edge)], vec![Node::once(Kind::Character(format!("[^{excluded}]")))]])
}

/// Sequences that together match what `nodes` does, and have no look-around inside a group.
fn flatten(nodes: &[Node]) -> Result<Alternatives, String> {
    let mut sequences = vec![Vec::new()];
    for node in nodes {
        let endings = match &node.kind {
            Kind::Group { body, .. } if node.has_look() => opened(body, &node.repeat)?,
            _ => vec![vec![node.clone()]],
        };
        if sequences.len() * endings.len() > MOST_BRANCHES {
            return Err("its look-arounds would take too many rules to spell out".to_owned());
        }
        let extended = |start: &Vec<Node>| endings.iter().map(|end| [&start[..], end].concat()).collect::<Vec<_>>();
        sequences = sequences.iter().flat_map(extended).collect();
    }
    Ok(sequences)
}

fn opened(body: &Alternatives, repeat: &str) -> Result<Alternatives, String> {
    if matches!(repeat, "" | "?") {
        let (looking, mut plain): (Alternatives, Alternatives) =
            body.iter().cloned().partition(|nodes| nodes.iter().any(Node::has_look));
        plain.extend((repeat == "?").then(Vec::new));
        let mut sequences = looking.iter().map(|nodes| flatten(nodes)).collect::<Result<Vec<_>, _>>()?.concat();
        sequences.extend((!plain.is_empty()).then(|| vec![Node::group(plain)]));
        return Ok(sequences);
    }
    // `((?!B).)*` is a run of characters in which no B starts, so nearly `(?!.*B).*`.
    if let [nodes] = &body[..]
        && let [Node { kind: Kind::Look(look), .. }, Node { kind: character @ Kind::Character(_), .. }] = &nodes[..]
        && look.is_ahead
        && look.is_negative
    {
        let run = |repeat: &str| Node { kind: character.clone(), repeat: repeat.to_owned() };
        let body = vec![vec![run("*"), Node::group(look.body.clone())]];
        return Ok(vec![vec![Node::once(Kind::Look(Look { body, ..look.clone() })), run(repeat)]]);
    }
    Err("it repeats a group that has a look-around".to_owned())
}

fn branch(nodes: &[Node], depth: usize) -> Result<Branch, String> {
    let whole = sequence_text(nodes);
    let mut branch = Branch::default();
    branch.required.extend(Some(whole).filter(|whole| !["", "^", "^.*", "^.*$", ".*"].contains(&&**whole)));
    let plain = |nodes: &[Node]| nodes.iter().filter(|node| !node.has_look()).cloned().collect::<Vec<_>>();
    for (index, node) in nodes.iter().enumerate() {
        let Kind::Look(look) = &node.kind else { continue };
        let body = if let [only] = &look.body[..] { only.clone() } else { vec![Node::group(look.body.clone())] };
        let in_place = if look.is_ahead { [plain(&nodes[..index]), body] } else { [body, plain(&nodes[index..])] };
        let inner = branches(&in_place.concat(), depth + 1)?;
        match &inner[..] {
            _ if look.is_negative => branch.unless.extend(inner),
            [only] => {
                branch.required.extend(only.required.clone());
                branch.unless.extend(only.unless.clone());
            }
            _ => branch.unless.push(Branch { required: Vec::new(), unless: inner }),
        }
    }
    Ok(branch)
}

/// Whether its look-arounds all stand at `^`, where there is only one place for them to match.
fn is_anchored(nodes: &[Node]) -> bool {
    let [Node { kind: Kind::Anchor(anchor), .. }, rest @ ..] = nodes else { return false };
    anchor == "^" && !rest.iter().skip_while(|node| matches!(node.kind, Kind::Look(_))).any(Node::has_look)
}
