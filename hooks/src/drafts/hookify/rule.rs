//! What a hookify file means, whichever of the usual mistakes it has.

use super::differences::Differences;
use super::header::{Header, Pairs};

pub struct HookifyRule {
    pub is_enabled: bool,
    /// As our `level` is written.
    pub level: &'static str,
    pub events: Vec<Event>,
    /// The tools' names, joined by `|`.
    pub tools: Option<String>,
    pub conditions: Vec<Condition>,
    pub message: String,
    /// The name of the project's folder, if the file lies in a hidden folder of one.
    pub project_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Shell,
    File,
    Read,
    /// Whichever call has the conditions' fields.
    AnyCall,
    Stop,
    Prompt,
    SessionStart,
}

#[derive(Clone)]
pub struct Condition {
    pub field: Field,
    pub operator: Operator,
    pub is_negated: bool,
    pub pattern: String,
}

#[derive(Clone, PartialEq)]
pub enum Field {
    /// What the event is mainly about, as for the shorthand `pattern`.
    Main,
    Command,
    Path,
    NewText,
    OldText,
    Prompt,
    FinalMessage,
    Transcript,
    ToolName,
    /// Another key of the tool's input.
    Input(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Regex,
    Glob,
    Contains,
    Equals,
    StartsWith,
    EndsWith,
}

const NATIVE_KEYS: [&str; 7] = ["name", "enabled", "event", "action", "pattern", "conditions", "tool_matcher"];
/// These describe a rule, and nobody expects them to act.
const INERT_KEYS: [&str; 8] = ["description", "version", "author", "tags", "priority", "category", "created", "id"];
const NATIVE_OPERATORS: [&str; 6] = ["regex_match", "contains", "not_contains", "equals", "starts_with", "ends_with"];

/// Takes each key out of the header as it is understood, so that the rest can be named.
struct Reader<'a> {
    header: Header,
    differences: &'a mut Differences,
}

impl HookifyRule {
    pub fn read(header: Header, body: String, differences: &mut Differences) -> Result<HookifyRule, String> {
        let mut reader = Reader { header, differences };
        let (is_enabled, level, tools) = (reader.is_enabled(), reader.level(), reader.tools());
        let conditions = reader.conditions()?;
        let events = reader.events(&conditions, tools.is_some())?;
        let in_header = reader.take(&["message", "reason"]).pop();
        let description = reader.header.values.get("description").cloned();
        let message = Some(body).filter(|body| !body.is_empty()).or(in_header).or(description).unwrap_or_default();
        let unread = reader.header.values.keys().chain(reader.header.lists.keys());
        for key in unread.filter(|key| *key != "name" && !INERT_KEYS.contains(&key.as_str())) {
            reader.differences.add(format!("`{key}` is ignored, as it is by hookify"));
        }
        Ok(HookifyRule { is_enabled, level, events, tools, conditions, message, project_name: None })
    }
}

impl Reader<'_> {
    /// The value, or the list of values, of the first of `keys` that the header has.
    fn take(&mut self, keys: &[&str]) -> Vec<String> {
        for key in keys {
            let listed = self.header.lists.remove(*key).unwrap_or_default();
            let mut values: Vec<String> = listed.into_iter().flat_map(Pairs::into_values).collect();
            if !values.is_empty() || (self.header.values.contains_key(*key) && !NATIVE_KEYS.contains(key)) {
                self.differences.add(format!("hookify does not read `{key}` as it is written here"));
            }
            values.extend(self.header.values.remove(*key));
            if !values.is_empty() {
                return values;
            }
        }
        Vec::new()
    }

    /// Like [`take`](Self::take), where one value can be several, as in `a|b` or `[a, b]`.
    fn take_words(&mut self, keys: &[&str]) -> Vec<String> {
        let values = self.take(keys);
        let words = values.iter().flat_map(|value| value.split(['|', ',']));
        let words = words.map(|word| word.trim_matches(|it| " \"'[]()^$".contains(it)));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    fn is_enabled(&mut self) -> bool {
        let value = self.take(&["enabled"]).pop().unwrap_or_default().to_lowercase();
        let is_off_too = matches!(&*value, "no" | "off" | "0" | "disabled");
        if is_off_too {
            self.differences.add(format!("hookify takes `enabled: {value}` to mean on; it is read as off"));
        }
        value != "false" && !is_off_too
    }

    fn level(&mut self) -> &'static str {
        let action = self.take(&["action", "severity", "decision"]).pop().unwrap_or_default();
        let level = match &*action.to_lowercase() {
            "block" | "deny" | "reject" | "prevent" | "error" => "deny",
            "ask" | "confirm" => "ask",
            _ => "warn",
        };
        if level != "warn" && action != "block" {
            self.differences.add(format!("hookify only warns for `{action}`; it is read as `{level}`"));
        }
        level
    }

    fn tools(&mut self) -> Option<String> {
        let tools = self.take(&["tool_matcher", "tool", "tools", "tool_name", "matcher"]).join("|");
        Some(tools).filter(|tools| !["", "*", ".*"].contains(&&**tools))
    }

    fn events(&mut self, conditions: &[Condition], has_tools: bool) -> Result<Vec<Event>, String> {
        let has = |field: Field| conditions.iter().any(|condition| condition.field == field);
        let is_about_call = has_tools || has(Field::Command) || has(Field::Path);
        let by_fields = if !is_about_call && has(Field::Prompt) {
            Event::Prompt
        } else if !is_about_call && (has(Field::Transcript) || has(Field::FinalMessage)) {
            Event::Stop
        } else {
            Event::AnyCall
        };
        let mut events = Vec::new();
        for name in self.take_words(&["event", "events", "trigger", "hook", "on"]) {
            let event = match &*name.to_lowercase().replace(['_', '-'], "") {
                "bash" | "shell" | "command" => Event::Shell,
                "file" | "files" | "edit" | "write" | "multiedit" | "fileedit" | "filewrite" => Event::File,
                "read" => Event::Read,
                "stop" | "subagentstop" => Event::Stop,
                "prompt" | "userprompt" | "userpromptsubmit" => Event::Prompt,
                "session" | "sessionstart" | "start" => Event::SessionStart,
                "all" | "any" | "*" => by_fields,
                "pretooluse" | "posttooluse" | "pretool" | "posttool" | "tool" | "tooluse" | "mcp" => Event::AnyCall,
                _ if is_about_call || has(Field::ToolName) => Event::AnyCall,
                _ => return Err(format!("`{name}` is no event of hookify's or of ours")),
            };
            if !["bash", "file", "stop", "prompt", "all"].contains(&&*name) {
                self.differences.add(format!("hookify has no event `{name}`; the nearest is used"));
            }
            events.extend(Some(event).filter(|event| !events.contains(event)));
        }
        Ok(if events.is_empty() { vec![by_fields] } else { events })
    }

    fn conditions(&mut self) -> Result<Vec<Condition>, String> {
        let mut items = self.header.lists.remove("conditions").unwrap_or_default();
        // One condition, written at the top level.
        if let Some(field) = self.take(&["field"]).pop() {
            let rest = ["operator", "pattern"].into_iter().filter_map(|key| self.header.values.remove_entry(key));
            items.push(rest.chain([("field".to_owned(), field)]).collect());
        }
        let mut conditions = items.into_iter().map(|item| self.condition(item)).collect::<Result<Vec<_>, _>>()?;
        if !conditions.is_empty() && self.header.values.contains_key("pattern") {
            self.differences.add("hookify ignores `pattern` beside `conditions`; both must hold");
        }
        let shorthands: [(&[&str], _, _); 5] = [
            (&["pattern", "patterns", "regex", "match", "content_pattern"], Field::Main, false),
            (&["command_pattern", "command", "cmd"], Field::Command, false),
            (&["file_pattern", "path_pattern", "file_path", "path", "paths", "files", "glob"], Field::Path, false),
            (&["exclude_pattern", "not_pattern", "negative_pattern", "allow_pattern", "unless"], Field::Main, true),
            (&["exclude_path", "exclude_paths", "exclude_files"], Field::Path, true),
        ];
        for (keys, field, is_negated) in shorthands {
            let patterns = self.take(keys);
            let operator = if field == Field::Path && patterns.iter().all(|it| is_glob(it)) {
                Operator::Glob
            } else {
                Operator::Regex
            };
            if !patterns.is_empty() {
                conditions.push(Condition { field, operator, is_negated, pattern: patterns.join("|") });
            }
        }
        Ok(conditions)
    }

    fn condition(&mut self, mut item: Pairs) -> Result<Condition, String> {
        let name = item.remove("field");
        let written = item.remove("operator").unwrap_or_else(|| "regex_match".to_owned());
        let is_flipped = ["negate", "not", "invert"].iter().any(|key| item.remove(*key).is_some_and(|it| it == "true"));
        let is_native = name.is_some() && item.contains_key("pattern") && !is_flipped;
        let pattern = ["pattern", "value", "regex", ""].iter().find_map(|key| item.remove(*key));
        // `- command: rm` names its field by its key.
        let (name, pattern) = match pattern {
            Some(pattern) => (name, pattern),
            None => item.pop_first().map(|(key, pattern)| (Some(key), pattern)).ok_or("a condition has no pattern")?,
        };
        if !is_native {
            self.differences.add("hookify reads a condition only by `field`, `operator` and `pattern`");
        }
        let (operator, is_negated) = operator(&written).ok_or(format!("`{written}` is no operator that we know"))?;
        if !NATIVE_OPERATORS.contains(&&*written) {
            self.differences.add(format!("hookify lacks the operator `{written}`, so its rule never fires"));
        }
        let field = name.map_or(Field::Main, |name| self.field(&name));
        let operator = if field == Field::Path && operator == Operator::Regex && pattern.starts_with('*') {
            self.differences.add(format!("Python refuses `{pattern}`, which is read as a wildcard"));
            Operator::Glob
        } else {
            operator
        };
        Ok(Condition { field, operator, is_negated: is_negated != is_flipped, pattern })
    }

    fn field(&mut self, written: &str) -> Field {
        let name = written.trim_start_matches("tool_input.");
        let field = match name {
            "command" | "cmd" | "bash_command" => Field::Command,
            "file_path" | "path" | "file" | "filepath" | "filename" | "file_name" | "notebook_path" => Field::Path,
            "new_text" | "new_string" | "new_content" | "file_content" => Field::NewText,
            "old_text" | "old_string" | "old_content" => Field::OldText,
            "user_prompt" | "user_message" => Field::Prompt,
            "reason" | "response" | "last_message" | "assistant_message" | "last_assistant_message" => {
                Field::FinalMessage
            }
            "transcript" | "conversation" => Field::Transcript,
            "tool_name" | "tool" => Field::ToolName,
            "content" => return Field::NewText,
            "_all_text" | "tool_input" | "input" => Field::Main,
            _ => return Field::Input(name.to_owned()),
        };
        if matches!(written, "new_text" | "new_string") {
            self.differences
                .add(format!("it also applies when a whole file is written, which `{written}` misses in hookify"));
        } else if !["command", "file_path", "old_text", "old_string", "transcript"].contains(&written) {
            self.differences.add(format!("hookify finds nothing in the field `{written}`, so its rule never fires"));
        }
        field
    }
}

fn operator(written: &str) -> Option<(Operator, bool)> {
    let name = written.to_lowercase().replace(['_', '-', ' '], "");
    let positive = name.replace("doesnot", "").replace("not", "").replace("nomatch", "match").replace('!', "");
    let operator = match &*positive {
        "regexmatch" | "regex" | "regexp" | "match" | "matches" | "regexsearch" | "matchesregex" => Operator::Regex,
        "glob" | "globmatch" | "matchesglob" => Operator::Glob,
        "contains" | "contain" | "includes" => Operator::Contains,
        "equals" | "equal" | "eq" | "is" | "==" | "=" => Operator::Equals,
        "startswith" | "startwith" => Operator::StartsWith,
        "endswith" | "endwith" => Operator::EndsWith,
        _ => return None,
    };
    Some((operator, positive != name))
}

fn is_glob(pattern: &str) -> bool {
    pattern.contains('*') && !pattern.contains(".*") && !pattern.contains(['\\', '(', '^', '$'])
}
