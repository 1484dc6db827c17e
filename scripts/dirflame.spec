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
# The tools are static, and look up names through getent.
AutoReqProv: no
Requires: /usr/bin/getent
Suggests: zstd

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
%license /usr/share/doc/dirflame/third-party-licenses.yaml
