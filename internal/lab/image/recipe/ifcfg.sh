#!/bin/sh
# Makes ifcfg.tar in the current folder: Debian's NetworkManager, built with the
# plugin for Red Hat's ifcfg files, which Debian leaves out.
# Usage: ifcfg.sh MIRROR
set -eu

packages="dpkg-dev gcc libc6-dev meson pkgconf gettext xsltproc python3 perl libglib2.0-dev
libdbus-1-dev libndp-dev libudev-dev libsystemd-dev uuid-dev libgnutls28-dev"

cat >build.sh <<'BUILD'
set -eu
mkdir /build && cd /build
apt-get source network-manager
cd network-manager-*/
options=
for name in introspection vapi docs nmtui nmcli nm_cloud_setup ppp modem_manager ovs wifi \
	teamdctl polkit selinux concheck libpsl qt ebpf firewalld_zone; do
	options="$options -D$name=false"
done
for name in tests libaudit session_tracking more_asserts; do
	options="$options -D$name=no"
done
# With a libdir of its own, this daemon does not load Debian's plugins.
meson setup out --prefix=/usr --libdir=lib/nm-ifcfg --sysconfdir=/etc --localstatedir=/var \
	--buildtype=plain -Difcfg_rh=true -Dcrypto=gnutls -Dreadline=none $options \
	-Dsystemdsystemunitdir=/usr/lib/systemd/system -Dudev_dir=/usr/lib/udev \
	-Ddbus_conf_dir=/usr/share/dbus-1/system.d
plugin=src/core/settings/plugins/ifcfg-rh/libnm-settings-plugin-ifcfg-rh.so
ninja -C out src/core/NetworkManager $plugin
version=$(out/src/core/NetworkManager --version)
install -Ds -t /stage/usr/lib/nm-ifcfg/sbin out/src/core/NetworkManager
install -Ds -t "/stage/usr/lib/nm-ifcfg/NetworkManager/$version" out/$plugin
install -Dm644 -t /stage/usr/share/dbus-1/system.d src/core/settings/plugins/ifcfg-rh/nm-ifcfg-rh.conf
BUILD

mmdebstrap --variant=apt --include="$(echo $packages)" --format=null \
	--aptopt='Acquire::Retries "3"' \
	--customize-hook='upload build.sh /build.sh' \
	--customize-hook='chroot "$1" sh /build.sh' \
	--customize-hook='tar-out /stage/usr ifcfg.tar' \
	trixie - "deb $1 trixie main" "deb-src $1 trixie main"
