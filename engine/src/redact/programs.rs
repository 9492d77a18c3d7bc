//! Which arguments of which programs are secrets or messages, from `rules/secrets.toml`.

use serde::Deserialize;

use super::names::{Meaning, last_name};
use super::{data, values};
use crate::options::{Arguments, Grammar, Runs};
use crate::shell::Value;
use crate::{paths, table};

static PROGRAMS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/secrets.table"));

/// `rules/README.md` describes each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Program {
    options: &'static str,
    abbreviations: bool,
    whole_words: bool,
    wraps: bool,

    secret: &'static str,
    pairs: &'static str,
    separator: Option<char>,
    secret_operands: Vec<usize>,
    pair_operands: bool,
    doubtful_operands: bool,
    last_operand_with: &'static str,
    settings: bool,
    input: bool,
    input_with: &'static str,
    login_input: bool,

    message: &'static str,
    message_file: &'static str,
    message_fields: &'static str,
    message_operands: bool,
    message_input: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Content {
    Secret,
    Message,
}

/// Where a command is given something that is not to be recorded.
pub enum Place {
    Argument(Value),
    Input,
    /// The rest of the input is for the command that it starts.
    FirstLineOfInput,
    /// The password, if the input is `user:password`.
    PasswordInInput,
    File(Value),
}

/// Any word may name the program, so that no list of wrappers such as `docker exec` or `npx` is needed.
pub fn places(words: &[Value]) -> Vec<(Place, Content)> {
    const MOST_PROGRAMS: usize = 16;
    let mut places = Vec::new();
    if words.iter().any(|word| is_input_option(&word.text)) {
        places.push((Place::Input, Content::Secret));
    }
    let names = words.iter().map(|word| paths::file_name(&word.text)).enumerate();
    for (index, name) in names.filter(|(_, name)| data::is_program(name)).take(MOST_PROGRAMS) {
        for (subcommands, json) in table::find(PROGRAMS, name).filter_map(|row| row.split_once('\t')) {
            if let Some(arguments) = after_subcommands(&words[index + 1..], subcommands)
                && let Ok(program) = serde_json::from_str::<Program>(json)
            {
                program.read(arguments, &mut places);
            }
        }
    }
    places
}

/// `--password-stdin`, `--with-token` and their like, in any program.
fn is_input_option(word: &str) -> bool {
    let Some(option) = word.strip_prefix("--") else { return false };
    option
        .strip_prefix("with-")
        .or(option.strip_suffix("-stdin"))
        .is_some_and(|name| Meaning::of(name) > Meaning::Nothing)
}

/// Options of the program itself may come first, as in `git -C dir commit`.
fn after_subcommands<'w>(mut words: &'w [Value], subcommands: &str) -> Option<&'w [Value]> {
    for subcommand in subcommands.split_ascii_whitespace() {
        let at = words.iter().position(|word| word.text == subcommand)?;
        let is_option = |index: usize| words[index].text.starts_with(['-', '+']) || words[index].known().is_none();
        if !(0..at).all(|index| is_option(index) || index.checked_sub(1).is_some_and(is_option)) {
            return None;
        }
        words = &words[at + 1..];
    }
    Some(words)
}

impl Program {
    fn read(&self, words: &[Value], places: &mut Vec<(Place, Content)>) {
        let Program { options, abbreviations, whole_words, .. } = *self;
        let runs = self.wraps.then_some(Runs::Command);
        let grammar = Grammar { options, abbreviations, whole_words, runs, ..Grammar::default() };
        let arguments = Arguments::parse_by(grammar, "", words);
        places.extend(self.secrets(&arguments).into_iter().map(|value| (Place::Argument(value), Content::Secret)));
        if self.input || arguments.has(self.input_with) {
            places.push((if self.wraps { Place::FirstLineOfInput } else { Place::Input }, Content::Secret));
        }
        places.extend(self.login_input.then_some((Place::PasswordInInput, Content::Secret)));

        let operands = arguments.operands.iter().filter(|_| self.message_operands);
        let fields = arguments.options.iter().filter_map(|given| {
            let field = given.value.as_ref()?;
            let (name, _) = field.text.split_once('=')?;
            self.message_fields
                .split_ascii_whitespace()
                .any(|listed| listed == name)
                .then(|| field.tail(name.len() + 1))
        });
        let messages = arguments.values(self.message).chain(operands).cloned().chain(fields).map(Place::Argument);
        let files = arguments.values(self.message_file).map(|file| match &*file.text {
            "-" | "/dev/stdin" => Place::Input,
            _ => Place::File(file.clone()),
        });
        let input = self.message_input.then_some(Place::Input);
        places.extend(messages.chain(files).chain(input).map(|place| (place, Content::Message)));
    }

    fn secrets(&self, arguments: &Arguments) -> Vec<Value> {
        let operands = &arguments.operands;
        // In `docker run --name mongo -p 27017:27017` the program is only a name.
        let is_ports =
            |text: &str| text.contains(':') && text.split([':', '.']).all(|port| port.parse::<u16>().is_ok());
        let is_secret = |value: &&Value| !value.text.starts_with("--") && !is_ports(&value.text);
        let mut secrets: Vec<Value> = arguments.values(self.secret).filter(is_secret).cloned().collect();

        let separator = self.separator.unwrap_or(':');
        let is_pair = |operand: &&Value| self.pair_operands && operand.text.contains(separator);
        let pairs = arguments.values(self.pairs).chain(operands.iter().filter(is_pair));
        secrets.extend(pairs.filter_map(|pair| secret_half(pair, separator)));

        let numbered = self.secret_operands.iter().filter_map(|index| operands.get(*index));
        let last = operands.last().filter(|_| arguments.has(self.last_operand_with));
        secrets.extend(numbered.filter(|operand| !is_pair(operand)).chain(last).cloned());

        let is_likely = |operand: &&Value| values::looks_secret(&operand.text) && !operand.text.contains(':');
        secrets.extend(operands.iter().filter(|_| self.doubtful_operands).filter(is_likely).cloned());

        let is_setting = |pair: &&[Value]| {
            let name = last_name(&pair[0].text);
            let mut sections = name.split('.').map(|section| Meaning::of(section).min(Meaning::Doubtful));
            let covers = |meaning: Meaning| meaning.covers(&pair[1].text);
            let is_path = pair[0].text.contains('/');
            !pair[0].text.contains('=') && (covers(Meaning::of(name)) || (!is_path && sections.any(covers)))
        };
        secrets.extend(operands.windows(2).filter(|_| self.settings).filter(is_setting).map(|pair| pair[1].clone()));
        secrets
    }
}

/// What follows the separator. Some services take a key in place of the user, and then that is the secret.
pub fn secret_half(pair: &Value, separator: char) -> Option<Value> {
    const SHORTEST_KEY: usize = 16;
    let (first, second) = pair.text.split_once(separator)?;
    let is_key = first.len() >= SHORTEST_KEY && values::looks_secret(first) && !first.contains('@');
    Some(match separator {
        ':' if second.is_empty() => pair.slice(0..first.len()),
        ':' if is_key => pair.clone(),
        _ => pair.tail(first.len() + separator.len_utf8()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_decodes() {
        for (name, row) in table::rows_under(PROGRAMS, "") {
            let (_, json) = row.split_once('\t').unwrap();
            serde_json::from_str::<Program>(json).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(data::is_program(name) && !name.contains(char::is_whitespace), "{name:?}");
        }
    }
}
