//! Paths, and the patterns that stand for what `Get-ChildItem` and `Where-Object` yield.
//!
//! As with `find`, a test of the name gives a pattern, a test of age or an exception leaves everything, and any other
//! test leaves some files that are not known.

use super::arguments::{Argument, Bound};
use super::interpreter::{Interpreter, Object};
use crate::host::{self, FileKind};
use crate::paths;
use crate::shell::powershell::ast::{Accessor, Expression, only_expression};
use crate::shell::value::{UNKNOWN, Value};

/// Properties whose test is taken to leave every file.
const BROAD: [&str; 6] = ["lastwritetime", "creationtime", "lastaccesstime", "psiscontainer", "attributes", "mode"];

enum Selection {
    Everything,
    Names(Vec<String>),
    Some,
}

/// The drive of a path that is not a file's, as in `Env:\NAME` and `HKLM:\Software`.
pub(super) fn other_drive(path: &str) -> Option<&str> {
    let (drive, _) = path.split_once(':')?;
    (drive.len() > 1 && drive.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(drive)
}

/// Those of `listing` that have one of the `names`.
fn named(listing: Value, names: &[String]) -> Vec<Value> {
    if names.is_empty() || !listing.is_glob || paths::file_name(&listing.text) != "*" {
        return vec![listing];
    }
    let name = |name: &String| if name == "*.*" { "*".to_owned() } else { name.replace('\\', "/") };
    names
        .iter()
        .take(64)
        .map(|it| listing.with_text(format!("{}/{}", paths::parent(&listing.text), name(it))))
        .collect()
}

impl Interpreter<'_, '_> {
    /// The engine's form of `path`.
    pub(super) fn path(&self, path: &Value, folder: &str) -> Value {
        let text = path.text.rsplit_once("FileSystem::").map_or(&*path.text, |(_, path)| path);
        let text = match text.strip_prefix('~').filter(|below| below.is_empty() || below.starts_with(['/', '\\'])) {
            Some(below) => host::home(self.resolver.host) + below,
            None => text.to_owned(),
        };
        self.resolver.windows_path(&path.with_text(text), folder)
    }

    pub(super) fn paths(&self, paths: &[Value], folder: &str) -> Vec<Value> {
        paths.iter().filter(|path| !path.text.is_empty()).map(|path| self.path(path, folder)).collect()
    }

    /// The same from the root, so that it holds after the folder has changed.
    pub(super) fn located(&self, path: &Value, folder: &str) -> Value {
        let path = self.path(path, folder);
        let is_placed = other_drive(&path.text).is_some()
            || path.text.starts_with(|first: char| !first.is_alphanumeric() && !".*?_$".contains(first));
        if is_placed { path } else { path.with_text(paths::absolute(folder, &path.text)) }
    }

    /// The paths that a cmdlet is given or is piped.
    pub(super) fn given_paths(&self, bound: &Bound, piped: &[Value], folder: &str) -> Vec<Value> {
        match bound.get("LiteralPath") {
            Some(literal) => literal.iter().map(|it| Value { is_glob: it.is_glob, ..self.path(it, folder) }).collect(),
            None => self.paths(bound.get("Path").unwrap_or(piped), folder),
        }
    }

    /// What `-Filter` and `-Include` leave of `paths`. With `enters`, a folder stands for what is in it.
    pub(super) fn selected(&self, paths: Vec<Value>, bound: &Bound, enters: bool, folder: &str) -> Vec<Value> {
        let names: Vec<_> =
            bound.values("Filter").iter().chain(bound.values("Include")).map(|it| it.text.clone()).collect();
        let is_deep = bound.has("Recurse") || bound.is_given("Depth");
        if !enters && names.is_empty() {
            return paths;
        }
        let listing = |path: Value| {
            let is_file = || self.resolver.host.file_kind(&paths::absolute(folder, &path.text)) == Some(FileKind::File);
            // A pattern names the files itself, unless it came from a listing or is only `*`.
            let is_pattern = path.is_glob && paths::file_name(&path.text).contains(['*', '?']);
            let text =
                if is_pattern || is_file() { path.text } else { format!("{}/*", path.text.trim_end_matches('/')) };
            Value { is_search: is_deep || path.is_search, ..Value::glob(text) }
        };
        paths.into_iter().flat_map(|path| named(listing(path), &names)).collect()
    }

    /// Some of the files that `listing` stands for. Outside the project no checkpoint has them, so all are at stake.
    pub(super) fn some_of(&self, listing: Value) -> Value {
        let (folder, host) = (paths::parent(&listing.text), self.resolver.host);
        let is_elsewhere = folder.starts_with('/')
            && !paths::is_within(folder, host.project())
            && !paths::is_within(host.project(), folder);
        if listing.is_glob && !is_elsewhere { format!("{folder}/{UNKNOWN}/{UNKNOWN}").into() } else { listing }
    }

    /// What `Where-Object` leaves of `items`.
    pub(super) fn filtered(&self, items: Vec<Value>, arguments: &[Argument]) -> Vec<Value> {
        let block = arguments.iter().flat_map(Argument::values).find_map(|value| self.object(value));
        let selection = match (block, arguments) {
            (Some(Object::Block(block, _)), _) => only_expression(&block.body).map_or(Selection::Some, selection),
            (_, [.., property, Argument::Named(operator, None), wanted]) => {
                let wanted = wanted.values().iter().map(|value| value.text.clone()).collect();
                comparison(
                    &Value::joined(property.values(), "").text,
                    &format!("-{}", operator.to_lowercase()),
                    Some(wanted),
                )
            }
            (_, [property]) => comparison(&Value::joined(property.values(), "").text, "", None),
            _ => Selection::Some,
        };
        match selection {
            Selection::Everything => items,
            Selection::Names(names) => items.into_iter().flat_map(|item| named(item, &names)).collect(),
            Selection::Some => items.into_iter().map(|item| self.some_of(item)).collect(),
        }
    }
}

fn comparison(property: &str, operator: &str, wanted: Option<Vec<String>>) -> Selection {
    let property = property.to_lowercase();
    match (&*property, operator, wanted) {
        _ if BROAD.contains(&&*property) || operator == "-ne" || operator.starts_with("-not") => Selection::Everything,
        ("name", "-eq" | "-like" | "-in", Some(names)) => Selection::Names(names),
        ("extension", "-eq" | "-in", Some(ends)) => {
            Selection::Names(ends.iter().map(|end| format!("*{end}")).collect())
        }
        _ => Selection::Some,
    }
}

/// What the test in a script block selects.
fn selection(test: &Expression) -> Selection {
    let Expression::Operation { first, rest } = test else { return single_test(test, &[]) };
    let is_joint = |operator: &str| matches!(operator, "-and" | "-or");
    let (mut operand, mut rest, mut joint) = (&**first, &rest[..], "-and");
    let mut selected = Selection::Everything;
    loop {
        let (own, after) = rest.split_at(rest.iter().take_while(|(operator, _)| !is_joint(operator)).count());
        selected = match (joint, selected, single_test(operand, own)) {
            ("-and", Selection::Everything, other) | ("-and", other, Selection::Everything) => other,
            ("-or", Selection::Everything, _) | ("-or", _, Selection::Everything) => Selection::Everything,
            (_, Selection::Names(mut some), Selection::Names(more)) => {
                some.extend(more);
                Selection::Names(some)
            }
            (_, Selection::Names(names), _) | (_, _, Selection::Names(names)) => Selection::Names(names),
            _ => Selection::Some,
        };
        let Some(((next_joint, next), after)) = after.split_first() else { return selected };
        (operand, rest, joint) = (next, after, next_joint);
    }
}

fn single_test(left: &Expression, rest: &[(String, Expression)]) -> Selection {
    match (left, rest) {
        (Expression::Group(list), []) => only_expression(list).map_or(Selection::Some, selection),
        (Expression::Unary { operand, .. }, []) if property_of(operand).is_some() => Selection::Everything,
        (_, []) => comparison(property_of(left).unwrap_or(""), "", None),
        (_, [(operator, right), ..]) => comparison(property_of(left).unwrap_or(""), operator, constants(right)),
    }
}

/// The `Name` of `$_.Name`.
fn property_of(expression: &Expression) -> Option<&str> {
    let Expression::Access { steps, .. } = expression else { return None };
    let [Accessor::Member { name, arguments: None }] = &steps[..] else { return None };
    name.constant()
}

fn constants(expression: &Expression) -> Option<Vec<String>> {
    match expression {
        Expression::Group(list) => constants(only_expression(list)?),
        Expression::Unary { operator, operand } if operator == "," => constants(operand),
        Expression::Array(items) => items.iter().map(|item| Some(item.constant()?.to_owned())).collect(),
        _ => Some(vec![expression.constant()?.to_owned()]),
    }
}
