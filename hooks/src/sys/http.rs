//! Requests to an endpoint that the user named. Nothing here runs unless there is one.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use ureq::http::{Request, Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

/// The most that is read of any reply.
pub const LARGEST_REPLY: u64 = 4 << 20;

/// A key from the environment. It has no `Display`, so it cannot slip into a message.
#[derive(Default)]
pub struct Key(String);

impl Key {
    pub fn from_variable(name: &str) -> Option<Key> {
        std::env::var(name).ok().map(|key| Key(key.trim().to_owned())).filter(|key| !key.0.is_empty())
    }

    pub fn header_value(&self) -> &str {
        &self.0
    }

    /// `text` without this key, whatever its shape. A short stand-in such as `none` is no secret, and is an everyday word.
    pub fn scrub_key(&self, text: &str) -> String {
        if self.0.len() < 6 { text.to_owned() } else { text.replace(&self.0, "[redacted]") }
    }

    /// `text` without this key or any other secret.
    pub fn scrub(&self, text: &str) -> String {
        checkrein_engine::redact(&self.scrub_key(text)).into_owned()
    }

    /// `text` as it may leave the machine: scrubbed first, so that no cut hides a secret's shape, then cut to its two ends.
    pub fn outgoing(&self, text: &str, head: usize, tail: usize) -> String {
        let text = checkrein_engine::binary::text::redact_prose(&self.scrub_key(text));
        let start = |character: usize| text.char_indices().nth(character).map_or(text.len(), |(at, _)| at);
        match text.chars().count().checked_sub(tail).filter(|resumes| *resumes > head) {
            Some(resumes) => format!("{} […] {}", &text[..start(head)], &text[start(resumes)..]),
            None => text,
        }
    }
}

pub fn check_url(url: &str) -> Result<Uri, String> {
    let uri = url
        .parse::<Uri>()
        .ok()
        .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some());
    match uri {
        None => Err(format!("`{}` is not an http:// or https:// address", checkrein_engine::redact(url))),
        Some(uri)
            if checkrein_engine::binary::text::holds_named_secret(url)
                || uri.authority().is_some_and(|host| host.as_str().contains('@')) =>
        {
            Err("the address holds a key or password; give that in an environment variable instead".to_owned())
        }
        Some(uri) => Ok(uri),
    }
}

pub fn is_local(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or("").trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The reply, whatever its status. `deadline` covers reading its body too. No redirect is followed, because it would carry the key.
pub fn send(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    json: &str,
    deadline: Instant,
) -> Result<Response<Body>, String> {
    let uri = check_url(url)?;
    let time_left = deadline.checked_duration_since(Instant::now()).ok_or(TIMED_OUT)?;
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but the other provider is a large C library")]
    let ciphers = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(ciphers);
    super::os::prepare_host_lookups();
    let agent: Agent = Agent::config_builder()
        .timeout_global(Some(time_left))
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("checkrein/", env!("CARGO_PKG_VERSION")))
        .proxy(Proxy::try_from_env().filter(|_| !is_local(&uri)))
        .tls_config(tls.build())
        .build()
        .into();
    let request = Request::builder().method(method).uri(uri).header("content-type", "application/json");
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    agent.run(request.body(json).map_err(|error| format!("the request is not valid: {error}"))?).map_err(cause)
}

const TIMED_OUT: &str = "no reply came in time";

pub fn cause(error: ureq::Error) -> String {
    if matches!(error, ureq::Error::Timeout(_)) { TIMED_OUT.to_owned() } else { error.to_string() }
}

pub fn header<'r, B>(response: &'r Response<B>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn text(response: &mut Response<Body>) -> Result<String, String> {
    response.body_mut().with_config().limit(LARGEST_REPLY).lossy_utf8(true).read_to_string().map_err(cause)
}

/// What an error body says. OpenAI, Anthropic and JSON-RPC give an object, and some local servers a string.
pub fn error_in(reply: &Value) -> Option<String> {
    let error = if reply["object"] == "error" { reply } else { &reply["error"] };
    match (error, error["type"].as_str(), error["message"].as_str()) {
        (Value::String(message), ..) if !message.is_empty() => Some(message.clone()),
        (_, Some(kind), Some(message)) => Some(format!("{kind}: {message}")),
        (_, None, Some(message)) => Some(message.to_owned()),
        (Value::Object(fields), ..) if !fields.is_empty() => Some(error.to_string()),
        _ => None,
    }
}

/// The status, and the body's error or else its start. The key is taken out before the cut, which could leave half of it.
pub fn status_error(status: StatusCode, body: &str, key: &Key) -> String {
    let error = serde_json::from_str(body).ok().and_then(|reply| error_in(&reply));
    let error = checkrein_engine::binary::stop::excerpt(&key.scrub(error.as_deref().unwrap_or(body)));
    format!("HTTP {} {error}", status.as_u16()).trim_end().to_owned()
}
