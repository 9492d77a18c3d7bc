//! A request to a model's API, tried again on what Anthropic's and OpenAI's own SDKs try again on.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::Response;

use crate::sys::http::{self, Key};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A server that is not running must not hold up every stop until the deadline.
const MOST_CONNECTION_RETRIES: u32 = 2;

/// The body of the first good reply. The error is the last failure, once no wait fits before the deadline.
pub fn post(url: &str, headers: &[(&str, &str)], body: &str, key: &Key, deadline: Instant) -> Result<String, String> {
    let (mut pause, mut failed_connections) = (FIRST_PAUSE, 0);
    loop {
        let (error, wait) = match exchange(url, headers, body, deadline) {
            Ok(response) if response.status().is_success() => return Ok(response.into_body()),
            Ok(response) => {
                let wait = is_transient(&response).then(|| asked_wait(&response).unwrap_or_default().max(pause));
                (http::status_error(response.status(), response.body(), key), wait)
            }
            Err(error) => {
                failed_connections += 1;
                (error, (failed_connections <= MOST_CONNECTION_RETRIES).then_some(pause))
            }
        };
        match wait {
            Some(wait) if wait < deadline.saturating_duration_since(Instant::now()) => std::thread::sleep(wait),
            _ => return Err(error),
        }
        pause *= 2;
    }
}

fn exchange(url: &str, headers: &[(&str, &str)], body: &str, deadline: Instant) -> Result<Response<String>, String> {
    let mut response = http::send("POST", url, headers, body, deadline)?;
    let text = match http::text(&mut response) {
        Err(error) if response.status().is_success() => return Err(error),
        // An error's status says enough without its body.
        text => text.unwrap_or_default(),
    };
    Ok(response.map(|_| text))
}

fn is_transient(response: &Response<String>) -> bool {
    match http::header(response, "x-should-retry") {
        Some("true") => true,
        Some("false") => false,
        _ => matches!(response.status().as_u16(), 408 | 409 | 429 | 500..),
    }
}

fn asked_wait(response: &Response<String>) -> Option<Duration> {
    let number = |name| http::header(response, name)?.parse::<f64>().ok().filter(|number| *number >= 0.0);
    if let Some(seconds) = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")) {
        return Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    let date = DateTimeParser::new().parse_timestamp(http::header(response, "retry-after")?).ok()?;
    date.duration_since(Timestamp::now()).try_into().ok()
}
