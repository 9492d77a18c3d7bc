//! As much of an expression's structure as it takes to move look-arounds out of it.

/// Sequences, of which any one may match.
pub type Alternatives = Vec<Vec<Node>>;

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    /// Its quantifier as written, or empty.
    pub repeat: String,
}

#[derive(Clone)]
pub enum Kind {
    /// Matches one character: a literal, a class or a dot.
    Character(String),
    /// Matches a place, as `^` and `\b` do.
    Anchor(String),
    Group {
        opening: String,
        body: Alternatives,
    },
    Look(Look),
}

#[derive(Clone)]
pub struct Look {
    pub is_ahead: bool,
    pub is_negative: bool,
    pub body: Alternatives,
}

impl Node {
    pub fn once(kind: Kind) -> Node {
        Node { kind, repeat: String::new() }
    }

    pub fn group(body: Alternatives) -> Node {
        Node::once(Kind::Group { opening: "(?:".to_owned(), body })
    }

    pub fn has_look(&self) -> bool {
        match &self.kind {
            Kind::Character(_) | Kind::Anchor(_) => false,
            Kind::Group { body, .. } => body.iter().flatten().any(Node::has_look),
            Kind::Look(_) => true,
        }
    }
}

/// Look-arounds are left out.
pub fn sequence_text(nodes: &[Node]) -> String {
    let text = |node: &Node| match &node.kind {
        Kind::Character(text) | Kind::Anchor(text) => format!("{text}{}", node.repeat),
        Kind::Group { opening, body } => format!("{opening}{}){}", alternatives_text(body), node.repeat),
        Kind::Look(_) => String::new(),
    };
    nodes.iter().map(text).collect()
}

pub fn alternatives_text(alternatives: &[Vec<Node>]) -> String {
    alternatives.iter().map(|nodes| sequence_text(nodes)).collect::<Vec<_>>().join("|")
}
