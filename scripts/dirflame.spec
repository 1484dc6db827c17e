# The RPM. scripts/package has installed the files under %%{staged}, and defines the other macros used here.

# The tools are finished, and may be for another architecture, so rpmbuild must not strip or rewrite them.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
# Every version of rpm can unpack gzip.
%global _binary_payload w9.gzdio

Name: dirflame
Version: %{release_version}
Release: 1
Summary: %{summary_text}
License: MIT
# The tools are static, so these are for the scripts.
AutoReqProv: no
Requires: bash >= 4.4, coreutils, findutils, gawk, grep, sed, /usr/bin/flock
Recommends: zstd

%description
%{description_text}

%install
cp -a "%{staged}/usr" "%{buildroot}"

%files
/usr/bin/*
/usr/lib/systemd/system/*
/usr/share/bash-completion/completions/*
/usr/share/dirflame
%doc /usr/share/man/man?/*
%dir /usr/share/doc/dirflame
%doc /usr/share/doc/dirflame/README.md
%license /usr/share/doc/dirflame/copyright
