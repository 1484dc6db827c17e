//! `--mail`. Python's `email` reads the messages.

use serde_json::{Value, json};

use super::{FREE, NEW, OLD, report, row, scan, with_files, within};
use crate::common::{Ran, need};

const WRITE: &str = "dirquota -q --mail contacts --from 'Störage <storage@example.org>' -o out";

/// Prints each message in `out` as JSON, by the name of its file.
const READ: &str = r#"python3 -c '
import email, email.policy, json, os
def read(name):
    message = email.message_from_bytes(open("out/" + name, "rb").read(), policy=email.policy.strict)
    assert not any(header.defects for header in message.values())
    return {
        "headers": sorted(message.keys()),
        "from": str(message["From"]),
        "to": [to.addr_spec for to in message["To"].addresses],
        "subject": str(message["Subject"]),
        "text": message.get_body(["plain"]).get_content(),
        "pages": {part.get_filename(): part.get_payload(decode=True).decode() for part in message.iter_attachments()},
    }
print(json.dumps({name: read(name) for name in os.listdir("out")}))'"#;

const CONTACTS: &str = "name,mail\nlab,pi@example.org\nann,ann@example.org\n";

fn run(more_rows: &[String], contacts: &str, script: &str) -> Ran {
    let mut rows =
        vec![row("FILESET:1:lab", "95:100:0:0:none", FREE), row("USR:7:ann", "95:1000:0:0:none", FREE)];
    rows.extend_from_slice(more_rows);
    let [old, new] = [OLD, NEW].map(|used| format!("fileset=lab user=ann {used}"));
    let scan = scan(&[(60, 1, "lab/blå\\x0a/", &old), (35, 1, "lab/", &new)]);
    with_files(&[("quotas", &report(&rows)), ("scan", &scan), ("contacts", contacts)], script)
}

fn messages(ran: &Ran) -> Value {
    serde_json::from_str(ran.text()).unwrap_or_else(|_| panic!("{ran:#?}"))
}

#[test]
fn a_message_has_the_advice_and_its_owners_page() {
    let Some(_) = need("python3") else { return };
    let script = format!(
        "dir2html -q --split fileset -o pages scan; {WRITE} --over 90 --attach pages quotas scan; {READ}"
    );
    let all = messages(&run(&[], CONTACTS, &script).ok());
    assert_eq!(all.as_object().unwrap().len(), 1);
    let message = &all["fileset-lab.eml"];
    assert_eq!(message["from"], "Störage <storage@example.org>");
    assert_eq!(message["to"], json!(["pi@example.org"]));
    assert_eq!(message["subject"], "Project lab is at 95% of its storage quota");
    let advice = run(&[], "", "dirquota --over 90 --format advice quotas scan").ok();
    assert!(
        advice.text().contains("/g/lab/blå\\x0a/")
            && message["text"].as_str().unwrap().starts_with(advice.text())
    );
    let page = run(&[], "", "dir2html -q --split fileset -o pages scan; cat pages/lab.html").ok();
    assert_eq!(message["pages"], json!({"lab.html": page.text()}));
}

#[test]
fn a_user_never_gets_the_page_of_a_fileset_of_the_same_name() {
    let Some(_) = need("python3") else { return };
    let contacts = "name,type,mail\nlab,Fileset,pi@example.org\nlab,user,mr.lab@example.org\n";
    let script = format!(
        "dir2html -q --split fileset -o pages scan; {WRITE} --over 90 --attach pages quotas scan; {READ}"
    );
    let ran = run(&[row("USR:8:lab", "95:100:0:0:none", FREE)], contacts, &script)
        .says("no page is attached for user lab;");
    let all = messages(&ran);
    assert_eq!(
        (&all["user-lab.eml"]["to"], &all["user-lab.eml"]["pages"]),
        (&json!(["mr.lab@example.org"]), &json!({}))
    );
    assert_eq!(all["fileset-lab.eml"]["to"], json!(["pi@example.org"]));
}

#[test]
fn no_name_adds_a_header_or_leaves_the_folder() {
    let Some(_) = need("python3") else { return };
    let long = "å".repeat(90);
    let names = ["x%0D%0ABcc%3A evil@example.org", "../up", "=?utf-8?q?a=0ABcc?=", &long];
    let rows = Vec::from_iter(
        (1..).zip(names).map(|(id, name)| row(&format!("GRP:{id}:{name}"), "9:9:0:0:none", FREE)),
    );
    let contacts = String::from_iter((1..5).map(|id| format!("{id},{id}@example.org\n")));
    let ran =
        run(&rows, &format!("name,mail\n{contacts}"), &format!("{WRITE} --type group quotas scan; {READ}"));
    let all = messages(&ran);
    let mut subjects = Vec::new();
    for message in all.as_object().unwrap().values() {
        let headers = "Auto-Submitted Content-Transfer-Encoding Content-Type Date From MIME-Version Message-ID Subject To";
        assert_eq!(message["headers"], json!(Vec::from_iter(headers.split(' '))));
        subjects.push(format!(
            "{} {}",
            message["to"],
            message["subject"].as_str().unwrap().split(" is at").next().unwrap()
        ));
    }
    subjects.sort();
    let shown = ["x\\x0d\\x0aBcc: evil@example.org", "../up", "=\\x3futf-8?q?a=0ABcc?=", &long];
    assert_eq!(
        subjects,
        Vec::from_iter((1..).zip(shown).map(|(id, name)| format!("[\"{id}@example.org\"] Group {name}")))
    );
}

#[test]
fn a_users_quotas_in_several_filesets_share_a_message() {
    let Some(_) = need("python3") else { return };
    let rows = [within("lab", row("USR:7:ann", "95:96:0:0:none", FREE))];
    let all = messages(&run(&rows, CONTACTS, &format!("{WRITE} --type user quotas scan; {READ}")).ok());
    let message = &all["user-ann.eml"];
    assert_eq!(message["subject"], "User ann in project lab is at 98% of its storage quota");
    assert!(message["text"].as_str().unwrap().contains("User ann is at 9%"));
}

fn recipients(contacts: &str) -> Ran {
    run(&[], contacts, &format!("{WRITE} quotas scan && grep -H ^To: out/* || {{ ls -A out; exit 2; }}"))
}

#[test]
fn contacts_come_as_people_save_them() {
    for contacts in [
        CONTACTS,
        &format!("\u{feff}Who is told\n\n{CONTACTS}\n;\n").replace(',', ";").replace('\n', "\r\n"),
        "E-Mail\tRoom\tNAME\n pi@example.org \t12\tLab\nann@example.org\t\t7\nPI@example.org\t\tlab",
    ] {
        recipients(contacts)
            .ok()
            .prints("out/fileset-lab.eml:To: <pi@example.org>\nout/user-ann.eml:To: <ann@example.org>\n");
    }
    recipients("name,mail\nlab,\"a@example.org; b@example.org\"\nlab,c@example.org\nann,\n")
        .exits(0)
        .prints("out/fileset-lab.eml:To: <a@example.org>, <b@example.org>, <c@example.org>\n")
        .says("warning: no mail was written for user ann; add an address to contacts");
    for address in [
        "pi",
        "\"a@example.org\nBcc: b@example.org\"",
        "a@example.org b@example.org",
        "-x@example.org",
        "a|b@example.org",
    ] {
        recipients(&format!("name,mail\n\nann,ann@example.org\nlab,{address}\n"))
            .exits(2)
            .prints("user-ann.eml\n")
            .says("contacts:4: ")
            .says("is no address");
    }
    recipients("who,where\n").exits(2).says("the columns name and mail");
}

#[test]
fn incomplete_input_and_a_failed_run_leave_no_message() {
    let failing = |command: &str| {
        run(&[], CONTACTS, &format!("{command}; echo $?; ls")).prints("2\ncontacts\nquotas\nscan\n")
    };
    failing(&format!("sed '$d' scan | {WRITE} quotas -")).says("no mail is written from incomplete input");
    failing(&format!("{WRITE} quotas /dev/null")).says("no mail is written");
    failing(&format!("head -c -9 quotas | {WRITE} - scan")).says("no mail is written");
    // The first message has been made when the page for the second proves unreadable.
    failing(&format!("(mkdir -p p/ann.html; trap 'rm -r p' EXIT; {WRITE} --attach p quotas scan)"))
        .says("p/ann.html: Is a directory");
    failing(&format!("{WRITE} --attach no-such quotas scan")).says("no-such: No such file");
    failing(&format!("{WRITE} quotas")).says("--mail needs");
    failing("dirquota --mail contacts --from $'a@example.org\\nBcc: b' -o out quotas scan")
        .says("--from takes an address");
}

#[test]
fn messages_from_an_earlier_run_get_a_warning() {
    run(&[], CONTACTS, &format!("{WRITE} quotas scan; {WRITE} --over 90 quotas scan"))
        .exits(0)
        .says("\"out\" also has files from an earlier run: \"user-ann.eml\";");
}

#[test]
fn a_name_that_fits_two_quotas_gets_no_mail_and_stops_nobody_elses() {
    let written = |rival: &str, options: &str| {
        run(&[row(rival, FREE, FREE)], CONTACTS, &format!("{WRITE} {options} quotas scan; echo $? $(ls out)"))
    };
    written("FILESET:2:ann", "")
        .prints("2 fileset-lab.eml\n")
        .says("contacts:3: \"ann\" is both a fileset and a user; say which in a column type");
    written("FILESET:2:ann", "--type user").prints("2\n");
    written("GRP:7:ann", "").ok().prints("0 fileset-lab.eml user-ann.eml\n");
}

#[test]
fn two_ids_with_one_name_get_mail_only_by_number() {
    let script = format!("{WRITE} quotas scan; grep -H ^To: out/*");
    run(&[row("USR:8:ann", "9:9:0:0:none", FREE)], &format!("{CONTACTS}8,eight@example.org\n"), &script)
        .prints("out/fileset-lab.eml:To: <pi@example.org>\nout/user-ann%238.eml:To: <eight@example.org>\n")
        .says("no mail was written for user ann#7;");
}

#[test]
fn a_message_ends_with_the_footer() {
    let script = format!("echo Ask us. > footer; {WRITE} --footer footer quotas scan; tail -qn 1 out/*");
    run(&[], CONTACTS, &script).ok().prints("Ask us.\nAsk us.\n");
}
