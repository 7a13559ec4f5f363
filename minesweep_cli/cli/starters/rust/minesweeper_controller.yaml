build: rustc --edition 2021 -O -C strip=debuginfo --crate-name bot protocol.rs
command: ./bot
