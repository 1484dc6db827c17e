//! What frames and commands are called.

use super::{MAIN, fold, sample};

#[test]
fn tidies_symbols() {
    for (symbol, expected) in [
        ("ns::f(int, char*) const", "ns::f"),
        ("box<(mode)1>::run(int)", "box<(mode)1>::run"),
        ("call<void (int)>::go", "call<void (int)>::go"),
        ("P::operator->", "P::operator->"),
        ("P::operator->() const", "P::operator->"),
        ("P::operator()(int)", "P::operator()"),
        ("operator<<(A&, B)", "operator<<"),
        ("operator<=>(A, A)", "operator<=>"),
        ("(anonymous namespace)::f(int)", "(anonymous namespace)::f"),
        ("f(int)::{lambda(int)#1}::operator()(int)", "f(int)::{lambda(int)#1}::operator()"),
        ("net/http.(*conn).serve", "net/http.(*conn).serve"),
        ("<fn() -> (A, B) as T>::call", "<fn() -> (A, B) as T>::call"),
        ("drop<[u8; 4]>", "drop<[u8: 4]>"),
        ("Ljava/io/File;::read", "java/io/File:::read"),
        ("Lio/Buf;.write([BLjava/lang/Str", "io/Buf:.write"),
        ("LBusy;::main", "LBusy:::main"),
        ("long Busy.f(java.util.List, int)", "long Busy.f"),
        ("LazyCompile:*f /app/x.js:39", "LazyCompile:*f /app/x.js:39"),
        (r#"RegExp:\b(?:["'])"#, r#"RegExp:\b(?:["'])"#),
        ("caf\u{e9}\x1b", "caf\u{e9}\\x1b"),
    ] {
        let input = sample("pool-1", &[&format!("{symbol}+0x1f (/tmp/perf-12.map)")]);
        fold("", input).ok().prints(&format!("pool-1;{expected} 1\n"));
    }
    fold("", b"app 12 1.0: cycles: \n\t20 caf\xe9+0x1 (/bin/app)\n").ok().prints("app;caf\\xe9 1\n");
}

#[test]
fn options_annotate_frames_and_commands() {
    let input = sample(
        "java",
        &[
            "xfs_ilock+0x4 (/lib/modules/6.1/xfs.ko.xz)",
            "vfs_read+0x4 ([kernel.kallsyms])",
            "[unknown] (/opt/My App 2/x.so (deleted))",
            "La/B;::outer->La/C;::inner (/tmp/perf-12.map)",
            "hash ([JIT app cache])",
            "[unknown] ([unknown])",
        ],
    );
    let plain = "[unknown];hash;a/B:::outer;a/C:::inner_[i];[x.so];vfs_read;xfs_ilock 1\n";
    let kernel = |text: &str| text.replace("read", "read_[k]").replace("ilock", "ilock_[k]");
    let jit = |text: &str| text.replace("hash", "hash_[j]").replace("outer", "outer_[j]");
    let addresses = plain.replace("unknown", "unknown <4005d0>").replace(".so", ".so <4005d0>");
    for (option, expected) in [
        ("", format!("java;{plain}")),
        ("--pid", format!("java-12;{plain}")),
        ("--tid", format!("java-12/13;{plain}")),
        ("--kernel", format!("java;{}", kernel(plain))),
        ("--jit", format!("java;{}", jit(plain))),
        ("--all", format!("java;{}", kernel(&jit(plain)))),
        ("--addrs", format!("java;{addresses}")),
    ] {
        fold(option, &input).ok().prints(&expected);
    }
    let two_addresses = "a 1 1.0: e: \n\t10 [unknown] (/x)\n\t20 [unknown] (/x)\n";
    fold("--addrs --tid", two_addresses).exits(0).prints("a-?/1;[x <20>];[x <10>] 1\n").says("-F +pid");
}

#[test]
fn what_xml_forbids_is_escaped_in_every_part_of_a_stack() {
    let input = sample("a\u{ffff}", &["f\u{fffe}+0x1 (/a)", "[unknown] (/lib\u{ffff})"]);
    fold("", input).ok().prints("a\\xef\\xbf\\xbf;[lib\\xef\\xbf\\xbf];f\\xef\\xbf\\xbe 1\n");
}

#[test]
fn rust_names_are_finished_on_request() {
    for (symbol, expected) in [
        ("Store$LT$T$GT$::put::h0123456789abcdef", "Store<T>::put"),
        ("app::main::h0123456789abcdef.llvm.4711", "app::main"),
        ("rt::start::_$u7b$$u7b$closure$u7d$$u7d$", "rt::start::{{closure}}"),
        ("_$LT$$RF$a..B$u20$as$u20$c..D$GT$::fmt::hfedcba9876543210", "<&a::B as c::D>::fmt"),
        ("drop$LT$$LP$$BP$u8$C$$u5b$u8$u3b$4$u5d$$RP$$GT$::h0123456789abcdef", "drop<(*u8,[u8:4])>"),
        ("f$u1b$::h0123456789abcdef", "f\\x1b"),
    ] {
        let input = sample("app", &[&format!("{symbol}+0x1f (/bin/app)")]);
        fold("--demangle", &input).ok().prints(&format!("app;{expected} 1\n"));
        fold("", &input).ok().prints(&format!("app;{symbol} 1\n"));
    }
    for other in ["Outer$C$Inner::run", "Main$$Lambda$1::get", "ns::hash", "a$LT$b$ZZ$", "f.llvm.1"] {
        let input = sample("app", &[&format!("{other} (/bin/app)")]);
        fold("--demangle", input).ok().prints(&format!("app;{other} 1\n"));
    }
}

#[test]
fn source_lines_are_added_on_request() {
    let sample = |line: u32| {
        format!(
            "app 12 1.1: 1 cycles: \n\t5 read+0x4 ([kernel.kallsyms])\n  a;b.c:9\n\t10 f+0x4 (/bin/app)\n  app[10]\n\
             \t12 bare+0x1 (/bin/app)\n\t14 lost+0x1 (/bin/app)\n  ??:0\n\t20 g+0x1\n  g.h:7 (inlined)\n{MAIN}  main.c:{line}\n\n"
        )
    };
    let callees = "g:g.h:7;lost;bare;f;read:a:b.c:9_[k]";
    fold("--srcline --kernel", [3, 4, 3].map(sample).concat())
        .ok()
        .prints(&format!("app;main:main.c:3;{callees} 2\napp;main:main.c:4;{callees} 1\n"));

    let without_chain = "     app 12 1.1: 5 cycles:   4005d0 work+0x10 (/bin/app)\n  work.c:2\n";
    fold("--srcline", without_chain).ok().prints("app;work:work.c:2 5\n");
    fold("--srcline", format!("app 12 1.1: 1 cycles: \n{MAIN}")).exits(0).says("perf script -F +srcline");
}
