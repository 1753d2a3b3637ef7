//! A site on loopback that answers as a test says.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

/// Runs `visit` with the address of a site that sends, for each path, the bytes that `answer` gives.
pub fn serving<T>(answer: impl Fn(&str) -> Vec<u8> + Sync, visit: impl FnOnce(&str) -> T) -> T {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
                stream.write_all(&answer(path)).unwrap();
            }
        });
        let outcome = visit(&format!("http://{address}"));
        // A connection that says nothing ends the site.
        drop(TcpStream::connect(address));
        outcome
    })
}

/// A whole reply with the status 200.
pub fn ok(body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}
