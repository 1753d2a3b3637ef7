//! HTTP by hand, for requests that arrive in parts or never finish.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::Daemon;

pub fn connect(daemon: &Daemon, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&daemon.url["http://".len()..]).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(bytes.as_bytes()).unwrap();
    stream
}

/// The head of a POST whose body has `length` bytes, without the blank line that ends it.
pub fn head(path: &str, token: &str, length: usize) -> String {
    format!(
        "POST {path} HTTP/1.1\r\nhost: x\r\nconnection: close\r\nauthorization: Bearer {token}\r\n\
         content-type: application/json\r\naccept: application/json, text/event-stream\r\ncontent-length: {length}\r\n"
    )
}

/// Sends a head, and waits until the daemon has admitted it and asks for the body.
pub fn admitted(daemon: &Daemon, path: &str, token: &str, length: usize) -> TcpStream {
    const GO_ON: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";
    let mut stream = connect(daemon, &format!("{}expect: 100-continue\r\n\r\n", head(path, token, length)));
    let mut reply = [0; GO_ON.len()];
    stream.read_exact(&mut reply).unwrap();
    assert_eq!(reply, GO_ON);
    stream
}

/// All that the daemon sends until it closes.
pub fn rest(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}
