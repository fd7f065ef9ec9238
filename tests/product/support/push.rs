//! A stand-in for a push service together with one browser. It checks what RFC 8030 and RFC 8292 ask of a sender, and
//! decrypts as RFC 8291 says, with none of the sender's code.

use std::sync::Arc;

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use parking_lot::Mutex;
use ring::{aead, hkdf, signature};
use serde_json::{Value, json};
use web_push_native::p256::elliptic_curve::sec1::ToEncodedPoint;
use web_push_native::p256::{PublicKey, SecretKey, ecdh};

use super::{Studio, eventually, home, text};

/// The receiver's keys in the example of RFC 8291, section 5.
const PRIVATE_KEY: &str = "q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94";
const AUTH_SECRET: &str = "BTBZMqHH6r4Tts7J_aSIgg";

fn bytes(text: &str) -> Vec<u8> {
    BASE64.decode(text).unwrap()
}

fn private_key() -> SecretKey {
    SecretKey::from_slice(&bytes(PRIVATE_KEY)).unwrap()
}

fn public_key() -> Vec<u8> {
    private_key().public_key().to_encoded_point(false).as_bytes().to_vec()
}

fn derive(salt: &[u8], secret: &[u8], info: &[&[u8]]) -> [u8; 32] {
    let mut key = [0; 32];
    hkdf::Salt::new(hkdf::HKDF_SHA256, salt)
        .extract(secret)
        .expand(info, hkdf::HKDF_SHA256)
        .unwrap()
        .fill(&mut key)
        .unwrap();
    key
}

fn decrypt(body: &[u8]) -> String {
    let (salt, sender, mut record) = (&body[..16], &body[21..86], body[86..].to_vec());
    assert_eq!(body[20], 65, "the key id is the sender's public key");
    let agreed = ecdh::diffie_hellman(
        private_key().to_nonzero_scalar(),
        PublicKey::from_sec1_bytes(sender).unwrap().as_affine(),
    );
    let material = derive(&bytes(AUTH_SECRET), agreed.raw_secret_bytes(), &[b"WebPush: info\0", &public_key(), sender]);
    let key = derive(salt, &material, &[b"Content-Encoding: aes128gcm\0"]);
    let nonce = derive(salt, &material, &[b"Content-Encoding: nonce\0"]);
    let key = aead::LessSafeKey::new(aead::UnboundKey::new(&aead::AES_128_GCM, &key[..16]).unwrap());
    let nonce = aead::Nonce::try_assume_unique_for_key(&nonce[..12]).unwrap();
    let padded = std::str::from_utf8(key.open_in_place(nonce, aead::Aad::empty(), &mut record).unwrap()).unwrap();
    padded.trim_end_matches('\0').strip_suffix('\u{2}').unwrap().to_owned()
}

fn check_sender(headers: &HeaderMap, server_key: &str) {
    let header = |name: &str| headers[name].to_str().unwrap();
    assert!(
        header("content-encoding") == "aes128gcm"
            && header("ttl").parse::<u32>().is_ok()
            && header("topic").len() <= 32
    );
    let (token, key) = header("authorization").strip_prefix("vapid t=").unwrap().split_once(", k=").unwrap();
    assert_eq!(key, server_key);
    let (signed, proof) = token.rsplit_once('.').unwrap();
    signature::UnparsedPublicKey::new(&signature::ECDSA_P256_SHA256_FIXED, bytes(key))
        .verify(signed.as_bytes(), &bytes(proof))
        .unwrap();
    let claims: Value = serde_json::from_slice(&bytes(signed.split_once('.').unwrap().1)).unwrap();
    assert_eq!(claims["aud"], format!("http://{}", header("host")));
    assert!((1..=24 * 60 * 60).contains(&(claims["exp"].as_i64().unwrap() - chrono::Utc::now().timestamp())));
}

#[derive(Clone, Default)]
pub struct Phone {
    pub received: Arc<Mutex<Vec<Value>>>,
    /// It answers 410, as a service does once the user has blocked notifications.
    pub is_gone: Arc<Mutex<bool>>,
}

impl Phone {
    pub fn subscription(endpoint: &str) -> Value {
        json!({ "endpoint": endpoint, "keys": { "p256dh": BASE64.encode(public_key()), "auth": AUTH_SECRET } })
    }

    pub async fn subscribe(person: &Studio, shows_text: Option<bool>) -> Self {
        let (phone, key) = (Self::default(), text(&person.get("/api/me/push").await["publicKey"]).to_owned());
        let service = phone.clone();
        let receive = move |headers: HeaderMap, body: Bytes| async move {
            if *service.is_gone.lock() {
                return StatusCode::GONE;
            }
            check_sender(&headers, &key);
            assert!(body.len() <= 4096);
            service.received.lock().push(serde_json::from_str(&decrypt(&body)).unwrap());
            StatusCode::CREATED
        };
        let mut subscription = Self::subscription(&home::serve(axum::Router::new().fallback(receive)).await);
        subscription["showsText"] = json!(shows_text);
        person.request("PUT", "/api/me/push").json(&subscription).await.ok();
        phone
    }

    pub async fn told(&self, kind: &str) -> Value {
        let find = async || self.received.lock().iter().find(|notice| notice["kind"] == kind).cloned();
        eventually(&format!("the phone is told: {kind}"), find).await
    }

    pub fn kinds(&self) -> Value {
        self.received.lock().iter().map(|notice| notice["kind"].clone()).collect()
    }
}

#[test]
fn the_stand_in_decrypts_the_example_of_the_rfc() {
    let body = "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_\
        yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN";
    assert_eq!(decrypt(&bytes(body)), "When I grow up, I want to be a watermelon");
}
