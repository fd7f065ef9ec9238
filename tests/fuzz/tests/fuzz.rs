//! The entry for libFuzzer. Run it with `scripts/fuzz`.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| studio_fuzz::parse(input));
