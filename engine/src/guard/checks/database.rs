//! Whether a command line points a framework or a client at a test database.

use super::sql;
use crate::guard::disk;
use crate::guard::line::Line;
use crate::host::Host;
use crate::names::{DATABASE_SETTINGS, TEST_WORDS};
use crate::shell::{Invocation, is_known};
use crate::wildcard::matches;

pub fn is_for_tests(line: &Line<'_>, index: usize) -> bool {
    let run = &*line.invocations[index];
    if run.program == "dropdb" {
        return run.arguments.operands.last().is_some_and(|name| has_test_word(&name.text));
    }
    // An address wins over the environment's name, as it does in the frameworks.
    let (addresses, files): (Vec<_>, Vec<_>) =
        settings(run, DATABASE_SETTINGS).into_iter().partition(|value| value.contains(':') || !is_known(value));
    if !addresses.is_empty() {
        return addresses.iter().all(|address| is_test_address(address, line.text()));
    }
    let environments: Vec<_> = run.arguments.grammar.environments.split_whitespace().collect();
    files.into_iter().any(has_test_word)
        || settings(run, &environments)
            .into_iter()
            .any(|name| has_test_word(name) && takes_effect(run, name, line.host))
        || line.invocations[..index].iter().rev().take(16).any(|earlier| provides_test_settings(earlier, run))
}

/// Whether all that `sql` can reach from the client `run` is for tests.
pub fn stays_in_test_database(run: &Invocation, sql: &str) -> bool {
    let (arguments, lower) = (&run.arguments, sql.to_ascii_lowercase());
    let is_server_client = matches!(&*run.program, "psql" | "pgcli" | "mysql" | "mariadb" | "mycli");
    // MySQL reaches any database by `name.table`, and calls one a schema too.
    let is_postgres = run.program.starts_with('p');
    let connection = arguments.value("--dbname --database").or(arguments.operands.first()).map(|it| &*it.text);
    let stays = |statement: &str| {
        let words: Vec<_> = statement.split_whitespace().filter(|it| !matches!(*it, "if" | "exists")).collect();
        match words[..] {
            ["drop", "database", name, ..] => has_test_word(name),
            ["drop", "schema", name, ..] if !is_postgres => has_test_word(name),
            ["use", ..] => false,
            _ if !sql::destroys_data(statement) => true,
            _ => (is_postgres || !statement.contains('.')) && connection.is_some_and(|it| is_test_address(it, "")),
        }
    };
    // A comment could hide the start of a statement, and `\c` goes to another database.
    let is_plain = |text: &str| !["\\c", "--", "/*"].iter().any(|mark| text.contains(mark));
    let switches = arguments.values("--command").any(|command| command.text.starts_with("\\c"));
    is_server_client && is_plain(&lower) && !switches && lower.split(';').all(stays)
}

/// The values of the variables and options in `names`. Rake and make also take a variable as an operand.
fn settings<'a>(run: &'a Invocation, names: &'a [&str]) -> Vec<&'a str> {
    let exported = run.environment.iter().map(|(name, value)| (&**name, &**value));
    let variables = exported.chain(run.arguments.positional().filter_map(|word| word.split_once('=')));
    let variables = variables.filter(|(name, _)| names.iter().any(|wanted| matches(wanted, name)));
    let words = || run.words.iter().map(|word| &*word.text);
    let options = words().filter_map(|word| word.split_once('=')).chain(words().zip(words().skip(1)));
    let options = options.filter(|(name, _)| name.starts_with('-') && names.contains(name));
    variables.chain(options).map(|(_, value)| value).collect()
}

fn has_test_word(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.split(|it: char| !it.is_ascii_alphanumeric()).any(|given| TEST_WORDS.iter().any(|word| matches(word, given)))
}

/// Only the database's own name counts, and not its host's or user's.
fn is_test_address(address: &str, line: &str) -> bool {
    let lower = address.to_ascii_lowercase();
    let path = lower.split('?').next().unwrap_or_default();
    let name = match lower.split_once("database=") {
        Some((_, rest)) => rest.split(';').next(),
        None if path.starts_with("sqlite") || path.starts_with("file:") => Some(path),
        None => path.rsplit(['/', '@']).next(),
    };
    let is_name = |it: char| it.is_ascii_alphanumeric() || "_{".contains(it);
    let mut variables = line.split('$').skip(1).filter_map(|rest| rest.split(|it| !is_name(it)).next());
    name.is_some_and(|name| has_test_word(name) || (!is_known(name) && variables.any(has_test_word)))
}

/// Some frameworks go on with the usual database if they have no settings for the environment `name`.
fn takes_effect(run: &Invocation, name: &str, host: &dyn Host) -> bool {
    let grammar = &run.arguments.grammar;
    let folder = if is_known(&run.folder) { &run.folder } else { host.project() };
    let exists = |file: &str| disk::exists(host, &format!("{folder}/{file}"));
    grammar.environment_file.is_empty()
        || (exists(&format!("{}{name}", grammar.environment_file)) && !exists(grammar.cached_config))
}

/// As `dotenv -e .env.test`, `docker compose -f test.yml exec`, `source .env.test` and `export $(cat .env.test)` do.
fn provides_test_settings(earlier: &Invocation, run: &Invocation) -> bool {
    let words = earlier.words.iter().skip(1).map(|word| &*word.text);
    if earlier.is_wrapper {
        let mut own = words.take_while(|word| *word != run.words[0].text && !word.contains([' ', '=']));
        return earlier.span == run.span && own.any(has_test_word);
    }
    let is_read = matches!(&*earlier.program, "source" | ".") || (!earlier.prints && earlier.writes.is_empty());
    is_read && words.filter(|word| word.contains(".env")).any(has_test_word)
}
