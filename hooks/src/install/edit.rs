//! Edits to the text of a settings file that keep all of its other bytes.

use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use jsonc_parser::errors::ParseError;
use serde_json::{Value, json};

use super::dialect::Dialect;
use super::handler::Handler;

pub fn with_group(text: &str, dialect: &Dialect, event: &str, group: &Value) -> Result<String, ParseError> {
    if let Some(text) = with_group_on_the_line(text, dialect, event, group) {
        return Ok(text);
    }
    let tree = CstRootNode::parse(text, &Default::default())?;
    let root = tree.object_value_or_set();
    dialect
        .hooks_key
        .map_or(root.clone(), |key| root.object_value_or_set(key))
        .array_value_or_set(event)
        .append(input(group));
    Ok(tree.to_string())
}

/// With each of `keys` that it lacks, at the top.
pub fn with_keys(text: &str, keys: &Value) -> Result<String, ParseError> {
    let tree = CstRootNode::parse(text, &Default::default())?;
    let root = tree.object_value_or_set();
    for (key, value) in keys.as_object().into_iter().flatten().filter(|(key, _)| root.get(key).is_none()) {
        root.insert(0, key, input(value));
    }
    Ok(tree.to_string())
}

/// A list or object that is written on one line stays so. The syntax tree would spread it out for good.
fn with_group_on_the_line(text: &str, dialect: &Dialect, event: &str, group: &Value) -> Option<String> {
    let document = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let root = document.as_object()?;
    let hooks = dialect.hooks_key.map_or(Some(root), |key| root.get_object(key));
    let (container, last, item) = match (hooks, hooks.and_then(|hooks| hooks.get_array(event))) {
        (_, Some(groups)) => (groups.range, groups.elements.last()?.range(), group.to_string()),
        (Some(hooks), _) => (hooks.range, hooks.properties.last()?.range, format!("\"{event}\": [{group}]")),
        _ => (
            root.range,
            root.properties.last()?.range,
            format!("\"{}\": {}", dialect.hooks_key?, json!({ event: [group] })),
        ),
    };
    let is_one_line = !text[container.start..last.start].contains('\n');
    // A comment that came to stand after our item would be removed with it.
    let ends_in_comment = text[last.end..container.end].contains('/');
    (is_one_line && !ends_in_comment).then(|| format!("{}, {item}{}", &text[..last.end], &text[last.end..]))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(keys) => {
            CstInputValue::Object(keys.iter().map(|(key, item)| (key.clone(), input(item))).collect())
        }
    }
}

/// `handlers` are in the file's order.
pub fn without(text: &str, dialect: &Dialect, handlers: &[&Handler]) -> Result<String, ParseError> {
    let tree = CstRootNode::parse(text, &Default::default())?;
    handlers.iter().rev().for_each(|handler| _ = remove_handler(&tree, dialect, handler));
    Ok(tree.to_string())
}

/// Takes `handler` out, and with it each container that this leaves empty.
fn remove_handler(tree: &CstRootNode, dialect: &Dialect, handler: &Handler) -> Option<()> {
    let root = tree.object_value()?;
    let hooks = dialect.hooks_key.map_or(Some(root.clone()), |key| root.object_value(key))?;
    let groups = hooks.array_value(&handler.event)?;
    let group = groups.elements().get(handler.place.0)?.clone();
    let members = if dialect.has_groups { group.as_object()?.array_value("hooks")?.elements() } else { Vec::new() };
    remove(if members.len() <= 1 { group } else { members.get(handler.place.1)?.clone() });
    let has_comment = |children: Vec<CstNode>| children.iter().any(CstNode::is_comment);
    if groups.elements().is_empty() && !has_comment(groups.children()) {
        remove(hooks.get(&handler.event)?.into());
    }
    if hooks.properties().is_empty() && !has_comment(hooks.children()) {
        remove(root.get(dialect.hooks_key?)?.into());
    }
    Some(())
}

/// If the list closes on the item's last line, the line break before the item goes with it.
fn remove(node: CstNode) {
    let closes_its_line = node.next_siblings().all(|after| after.is_whitespace() || after.is_token());
    let mut before = node.previous_siblings().filter(|before| !before.is_whitespace());
    let line_break = before.next().filter(CstNode::is_newline);
    let ends_comment = before.next().is_some_and(|before| before.is_comment());
    node.clone().remove();
    if let Some(line_break) = line_break.filter(|node| closes_its_line && !ends_comment && node.parent().is_some()) {
        line_break.remove();
    }
}
