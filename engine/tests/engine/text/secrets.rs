use lazaretto::text::secrets::{find, mask};
use lazaretto::text::{Level, sensitivity};

/// Keys are assembled at run time, so that no scanner finds one in the repository.
fn body(length: usize) -> String {
    "q7Zr2Lk9Wm4Tb8Nc".chars().cycle().take(length).collect()
}

#[test]
fn credentials_are_masked_once() {
    let armour = |edge: &str| format!("-----{edge} RSA {} KEY-----", "PRIVATE");
    for (before, secret, after, kind) in [
        ("id ", format!("AKIA{}", body(16).to_uppercase()), ".", "aws_access_key"),
        ("令牌", format!("ghp_{}", body(36)), "。", "github_token"),
        (r#"{"stdout": "ok\n"#, format!("ghp_{}", body(36)), r#"\n"}"#, "github_token"),
        ("API_KEY=", format!("sk-ant-{}", body(40)), "\n", "anthropic_key"),
        ("(", format!("eyJ{0}.eyJ{0}.{0}", body(20)), ")", "jwt"),
        (
            "key:\n",
            format!("{}\n{}\n{}", armour("BEGIN"), body(64), armour("END")),
            "\nok",
            "private_key",
        ),
        ("", format!("{}\n{}", armour("BEGIN"), body(64)), "", "private_key"),
        ("postgres://app:", body(9), "@db.example.com/app", "url_password"),
        ("Authorization: Bearer ", body(30), "", "token"),
        ("authorization: Basic ", body(24), "", "token"),
        ("{\"db_password\": \"", body(8), "\"}", "password"),
        ("password := \"", body(8), "\"", "password"),
        (r#"{"body": "{\"password\": \""#, body(8), r#"\"}"}"#, "password"),
        ("password = '", format!("{} it\"s {}", body(8), body(3)), "' # old", "password"),
        ("passphrase: “", "gull over grey harbour".into(), "”", "password"),
        ("My password is ", body(8), ", keep it safe", "password"),
        ("The password for the staging database is ", body(8), ".", "password"),
        ("mysql --password ", body(8), " app", "password"),
        ("AWS_SECRET_ACCESS_KEY=", body(40), "", "api_key"),
        ("https://example.com/?token=", body(20), "&page=2", "token"),
        ("数据库密码是", body(8), "，别外传", "password"),
        ("密码：", body(8), "", "password"),
    ] {
        let masked = mask(&format!("{before}{secret}{after}")).into_owned();
        assert_eq!(masked, format!("{before}[masked:{kind}]{after}"));
        assert_eq!(mask(&masked), masked);
    }
}

#[test]
fn placeholders_hashes_and_code_are_left_alone() {
    for text in [
        "password = os.environ[\"DB_PASSWORD\"]",
        "password: ${DB_PASSWORD}",
        "api_key = \"your-api-key-here\"",
        "token = self.next_token2",
        "let secret = read_secret(path)?;",
        "password: Option<String>,",
        "The password is required.",
        "password: \"Must be 8 characters or more\"",
        "password: \"the password of the database\"",
        "https://user:password@example.com",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        "pip install sk-learn-compatible-estimators",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "id: 123e4567-e89b-12d3-a456-426614174000",
        "max_token = 4096",
        "密码是必填项",
    ] {
        assert_eq!(find(text), [], "{text}");
    }
}

#[test]
fn personal_data_raises_sensitivity() {
    let password = format!("password={}", body(10));
    for (text, level) in [
        ("The build takes 12 minutes, as of 2027-01-02.", Level::Low),
        ("Order 4111 1111 1111 1112", Level::Low),
        ("编号110105194912310021", Level::Low),
        ("Write to kit@example.com", Level::Medium),
        ("Call +33 1 23 45 67 89", Level::Medium),
        ("Call (555) 010-0100", Level::Medium),
        ("手机13800138000", Level::Medium),
        ("Card 4111 1111 1111 1111", Level::High),
        ("Card 4111 1111 1111 1111 12/29", Level::High),
        ("身份证号11010519491231002X", Level::High),
        ("SSN 078-05-1120", Level::High),
        ("IBAN GB82 WEST 1234 5698 7654 32", Level::High),
        (&password, Level::High),
    ] {
        assert_eq!(sensitivity(text), level, "{text}");
    }
}
