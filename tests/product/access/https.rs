//! The way to HTTPS that the manual gives, with the real Caddy and a certificate from its own authority.

use futures::StreamExt;

use crate::support::*;

#[tokio::test]
async fn behind_caddy_a_phone_signs_in_over_https_and_follows_the_log() {
    let (port, folder) = (free_port(), tempfile::tempdir().unwrap());
    let host = format!("studio.example.com:{port}");
    let setup = Setup::sqlite().await.with("STUDIO_TRUSTED_PROXIES", "127.0.0.1").with("STUDIO_ALLOWED_HOSTS", &host);
    let owner = setup.start_as_owner().await;
    let site = include_str!("../../../deploy/Caddyfile")
        .replace("studio.example.com", &host)
        .replace("127.0.0.1:3000", &owner.url["http://".len()..]);
    let on_loopback =
        "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n";
    std::fs::write(folder.path().join("Caddyfile"), on_loopback.to_owned() + &site).unwrap();
    let mut caddy = tokio::process::Command::new("caddy");
    caddy.arg("run").current_dir(&folder).env("XDG_DATA_HOME", folder.path()).env("XDG_CONFIG_HOME", folder.path());
    let _caddy = caddy.stderr(std::process::Stdio::null()).kill_on_drop(true).spawn().unwrap();

    let phone = eventually("Caddy has a certificate", async || {
        let root = std::fs::read(folder.path().join("caddy/pki/authorities/local/root.crt")).ok()?;
        let client = reqwest::Client::builder().no_proxy().resolve("studio.example.com", ([127, 0, 0, 1], port).into());
        let client =
            client.add_root_certificate(reqwest::Certificate::from_pem(&root).ok()?).timeout(PATIENCE).build().ok()?;
        client.get(format!("https://{host}/healthz")).send().await.ok().map(|_| client)
    })
    .await;
    let link = owner.post("/api/me/phone-link", json!({})).await.ok();
    let (page, code) = text(&link["url"]).split_once('#').unwrap();
    assert_eq!((page, &link["isLocalOnly"]), (&*format!("https://{host}/sign-in"), &json!(false)));
    let sign_in = phone.post(format!("https://{host}/api/auth/link")).header("origin", format!("https://{host}"));
    let signed_in = sign_in.json(&json!({ "code": code })).send().await.unwrap().error_for_status().unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("; Secure"), "{cookie}");

    let follow =
        phone.get(format!("https://{host}/api/log/stream")).header("cookie", cookie.split(';').next().unwrap());
    let mut frames = sse_stream::SseStream::from_bytes_stream(follow.send().await.unwrap().bytes_stream());
    owner.add_card(json!({ "title": "Seen on the phone" })).await;
    while !frames.next().await.unwrap().unwrap().data.is_some_and(|data| data.contains("Seen on the phone")) {}
}
