use checkrein_engine::binary::shell::outline;
use checkrein_engine::binary::text::RedactedCommand;
use checkrein_engine::redact;

#[test]
fn secrets_are_masked() {
    // Assembled here, so that no scanner mistakes this file for a leak.
    let tokens = ["sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "npm_", "hf_", "AIza"]
        .map(|start| format!("echo {start}SECRET{}", "a1".repeat(15)));
    let others = [
        &format!("echo AKIA{}", "SECRET0123456789"),
        "echo eyJhbGciOiJI.eyJzdWIiSECRET.c2ln",
        "psql postgres://app:SECRET@db/app",
        "git clone https://SECRET0123456789abcdef@github.com/a/b",
        "curl -H 'Authorization: Bearer SECRET' x",
        "curl -H 'X-Api-Key: SECRET' x",
        "curl -u me:SECRET x",
        "curl 'x?access_token=SECRET&page=2'",
        "PGPASSWORD=SECRET psql",
        "export AWS_SECRET_ACCESS_KEY='a SECRET b'",
        "aws configure set aws_secret_access_key SECRET",
        r#"echo '{"password": "a SECRET"}'"#,
        r#"echo "{\"api_key\":\"SECRET\"}""#,
        "tool --password SECRET",
        "PASS=a,SECRET GITHUB_TOKEN_2=SECRET RAILS_KEY_BASE=SECRET x",
        "psql postgres://app:a/SECRET@db/app -c \"alter user a password 'SECRET'\"",
        "gh secret set NAME --body SECRET; npm config set //r/:_authToken SECRET",
        "echo SECRET | docker login -u me --password-stdin",
        "mongosh -u a -p SECRET; sqlcmd -P SECRET; openssl enc -pass pass:SECRET",
        "curl 'https://x/?sig=SECRET&key=SECRET' https://hooks.slack.com/services/T0/B0/SECRET",
        "tool --api-key=SECRET",
        "**Password:** SECRET12 and **Token**: `9SECRET` and API key: SECRET9f8e",
        "| Password | `SECRET12` |\nThe password is `SECRET12`. PASSWORD=*SECRET",
        r#"curl -H "X-Auth: SECRET" -H 'x-shop-auth-id: Token SECRET' -H X-Session-Id:SECRET x"#,
        r#"{"auth": "SECRET0123456789ab=="} _auth=SECRET0123456789ab"#,
        "echo SECRET | sudo -S ls; printf '%s\\n' 'SECRET' | sudo -u app -kS ls",
        "sudo -S ls <<< 'SECRET'; echo me:SECRET | sudo chpasswd; docker login --password-stdin <<<SECRET",
        "<password>SECRET</password><a:ApiKey type='x'>\n  SECRET\n</a:ApiKey><secret><![CDATA[SECRET]]></secret>",
        "mysql -uroot -pSECRET app",
        "docker login -u me -p SECRET",
        "cat <<E\n-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA PRIVATE KEY-----\nE",
    ];
    for text in tokens.iter().map(String::as_str).chain(others) {
        let redacted = redact(text).replace("_SECRET_", "");
        assert!(!redacted.contains("SECRET") && redacted.contains("[redacted]"), "{redacted}");
    }
}

#[test]
fn ordinary_text_stays() {
    let texts = [
        "git show 3f786850e387550fdab836ed7e6dc881de23001b 1ffa11db-560b-4e3d-9fcf-8f01eec32510",
        "run --max-tokens 500 max_tokens=4096 token_count: 12",
        "cat /home/dev/.ssh/config src/token/key.rs task-management-dashboard-v2",
        "TOKEN=$GITHUB_TOKEN curl https://example.com:8080/a@b",
        "git clone git@github.com:a/b && mkdir -p é/日本",
        "The API key: see the vault. **Token** handling is done. | token | 12 |",
        "echo on | sudo -u app tee -a log; echo a | sudo -n ls -S",
        "fix(auth): retry. auth: src/auth/mod.rs, X-Author: me, X-Auth: $KEY",
        "<key>CFBundleName</key><password>${env.PW}</password><token></token>",
        "use token::Kind; if token == other {}",
        "docker run --name mongo -p 27017:27017 mongo@sha256:3f786850e387550fdab836ed7e6dc881; mysql -p app; ssh -p 22 a",
        "curl -sSu me -o out https://x.example/a; npm i a@npm:b2-utils@1.2.3; env A=1 npm config set fund no",
        "cat /tmp/q7Rk2LmX9vTb4Nw8Zc/a.txt q7Rk2LmX9vTb4Nw8Zc.png src/q7Rk2LmX9vTb4Nw8Zc",
        "tool --run-id q7Rk2LmX9vTb4Nw8Zc toolu_01q7Rk2LmX9vTb4Nw8Zc PRRT_kwDOq7Rk2LmX9vTb4 01J9ZK3V7Q8W2X4Y6B5N0M1C3D",
        r#"{"integrity": "sha512-Nw8Zc1Hy/5Jd0Ps+G3fAe6UiOq7Rk2LmX9vTb4w=="}"#,
        "go test -run TestHTTP2ServerWithTLS13AndIPv6 && kubectl logs web-7d9f8b6c5d-x2k4p",
        "TOKEN_FILE=a1b2c3d4 PWD=/home/dev/app SORT_KEY=name PASS=0 tool --password-stdin --no-password app",
        "password = input(); token: string; key=len; grep -n token src/a1.rs; echo PASS: all",
        "git commit -m 'Only the log drops messages'",
    ];
    for text in texts {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn nearly_all_random_tokens_are_masked_with_no_name_beside_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for (length, least) in [(16, 960), (24, 990), (40, 995)] {
        let tokens = (0..1000).map(|_| (0..length).map(|_| random.alphanumeric()).collect::<String>());
        let masked = tokens.filter(|token| redact(&format!("tool {token}")) == "tool [redacted]").count();
        assert!(masked >= least, "{masked} of 1000 with {length} characters");
    }
}

#[test]
fn no_mask_hides_the_next_command_and_no_text_is_a_fault() {
    let pieces: Vec<_> = r#"password|token|Authorization|Cookie|key|login|identified by |value|mysql -p|curl -u|git commit -m|-F -|cat|echo|sh -c|sudo -S|base64|=|:|: |,| | | |"|"|'|'|\|\"|`|$(|)|(|[|${|$A|}|<<E|<<<|</|>|]]>|://|@|/|;|&|é|日|x|a1b2c3d4|q7Rk2LmX9vTb4Nw8Zc|-----BEGIN PRIVATE KEY-----"#
        .split('|')
        .chain(["|", "\n", "\nE\n"])
        .collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..30_000 {
        let text: String = (0..random.usize(1..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        redact(&text);
        assert!(RedactedCommand::new(&text, 9).text.len() <= 9 + '…'.len_utf8());
        let command = format!("{text}\nshred zebra");
        let is_command = |nodes: Vec<_>| nodes.contains(&("word", command.len() - "zebra".len()..command.len()));
        if outline(&command).is_some_and(is_command) && !text.ends_with('\\') {
            let shown = RedactedCommand::new(&command, 2000).text;
            assert!(shown.ends_with("\nshred zebra"), "{command:?} is shown as {shown:?}");
        }
    }
}
