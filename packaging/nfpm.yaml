# packaging/build runs nfpm with this, in the folder where it has staged the files.
name: netrender
arch: ${GOARCH}
version: ${VERSION}
section: net
maintainer: The netrender maintainers
description: |
  Turn a cloud's network description into a distro's network files
  netrender reads OpenStack network_data.json or cloud-init network config, and
  writes the files of sysconfig, NetworkManager, netplan, systemd-networkd or
  ifupdown. The boot service is installed but not enabled.
rpm:
  # The default is the builder's host name, which would differ between builds.
  buildhost: localhost
contents:
  - {src: netrender, dst: /usr/bin/netrender, file_info: {mode: 0755}}
  - {src: netrender.service, dst: /usr/lib/systemd/system/netrender.service}
  - {src: man/*.1.gz, dst: /usr/share/man/man1/}
  - {src: netrender.bash, dst: /usr/share/bash-completion/completions/netrender}
  - {src: netrender.fish, dst: /usr/share/fish/vendor_completions.d/netrender.fish}
  - {src: netrender.zsh, dst: /usr/share/zsh/vendor-completions/_netrender, packager: deb}
  - {src: netrender.zsh, dst: /usr/share/zsh/site-functions/_netrender, packager: rpm}
  - {src: netrender.zsh, dst: /usr/share/zsh/site-functions/_netrender, packager: apk}
