#!/bin/sh
# Makes root.tar, the guest's Debian system, in the current folder.
# Usage: base.sh MIRROR
set -eu

packages="systemd-sysv udev dbus kmod iproute2 procps linux-image-cloud-amd64 tiny-initramfs
network-manager netplan.io systemd-resolved
ifupdown ifenslave vlan bridge-utils isc-dhcp-client dhcpcd-base ethtool
dnsmasq-base busybox-static iputils-ping cloud-init"

# resolvconf and ifupdown-ng conflict with packages above, so they are unpacked
# aside, and copied in for the back ends that want them.
aside='cd /tmp && apt-get download resolvconf ifupdown-ng && for name in resolvconf ifupdown-ng; do
	mkdir -p /opt/lab/$name && dpkg-deb -x "$name"_*.deb /opt/lab/$name
	dpkg-deb -W "$name"_*.deb >>/opt/lab/versions
done && dpkg-query -W >>/opt/lab/versions'

mmdebstrap --variant=apt --include="$(echo $packages)" \
	--aptopt='Acquire::Retries "3"' \
	--dpkgopt='path-exclude=/usr/share/doc/*' \
	--dpkgopt='path-exclude=/usr/share/man/*' \
	--dpkgopt='path-exclude=/usr/share/locale/*' \
	--customize-hook="chroot \"\$1\" sh -ec '$aside'" \
	trixie root.tar "deb $1 trixie main"
