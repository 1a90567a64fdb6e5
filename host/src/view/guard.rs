//! Keeps other sites out. Any page that the user has open can make the browser send us requests.

use hyper::header::{HOST, ORIGIN};
use hyper::{Method, Request, StatusCode};

use super::reply::Reply;

/// The most bytes in a request's query.
const LONGEST_QUERY: usize = 4096;

/// Why the request is not served, if it isn't.
pub(super) fn refusal<B>(request: &Request<B>, port: u16) -> Option<Reply> {
    let all =
        |name: &str| request.headers().get_all(name).into_iter().map(|it| it.to_str().unwrap_or_default());
    let forbidden = |message: String| Some(Reply::refusal(StatusCode::FORBIDDEN, &message));

    // Any other name is DNS rebinding: a site that has pointed its own name at the loopback address.
    let hosts: Vec<_> = all(HOST.as_str()).collect();
    if !matches!(hosts[..], [host] if is_ours(host, port)) {
        return forbidden(format!("the Host must be 127.0.0.1:{port} or localhost:{port}"));
    }
    let is_our_page = |origin: &str| origin.strip_prefix("http://").is_some_and(|host| is_ours(host, port));
    if !all(ORIGIN.as_str()).all(is_our_page) {
        return forbidden(format!("the Origin must be this server's own page, http://127.0.0.1:{port}"));
    }
    // A browser sends no Origin for a picture on another site's page. A link to our page does no work.
    let is_direct = all("sec-fetch-site").all(|site| ["same-origin", "none"].contains(&site));
    if !is_direct && request.uri().path() != "/" {
        return forbidden("another site's page can't use this server".into());
    }
    if request.method() != Method::GET {
        return Some(Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "only GET is served"));
    }
    let is_long = request.uri().query().is_some_and(|query| query.len() > LONGEST_QUERY);
    is_long.then(|| {
        Reply::refusal(StatusCode::URI_TOO_LONG, &format!("a query has at most {LONGEST_QUERY} bytes"))
    })
}

fn is_ours(host: &str, port: u16) -> bool {
    let (name, given) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && given == port.to_string()
}
