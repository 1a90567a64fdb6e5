//! The page's files, which are part of the binary.

use super::reply::Reply;

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../templates/view/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files!(
    "index.html" "style.css" "icon.svg"
    "address.js" "connection.js" "controls.js" "decimal.js" "differences.js" "dom.js" "forecast.js" "frame.js"
    "gestures.js" "history.js" "keeping.js" "keys.js" "layer.js" "main.js" "notice.js" "painter.js" "places.js"
    "server.js" "task.js" "twin.js" "view.js" "whole.js"
);

/// The file at a request's path, if there is one.
pub(super) fn find(path: &str) -> Option<Reply> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let &(name, text) = FILES.iter().find(|&&(name, _)| name == wanted)?;
    let kind = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(Reply::new(kind, text))
}
