# What the lab does to each back end in the guest. The host sets $backend, and
# calls one of the functions whose names begin with backend_.

case $backend in
sysconfig | network-manager) family=nm unit=NetworkManager.service ;;
netplan | networkd) family=networkd unit=systemd-networkd.service ;;
eni | eni-alpine) family=ifupdown unit=networking.service ;;
*) echo "there is no back end named '$backend'" >&2 && exit 2 ;;
esac

backend_enable() {
	[ $family = nm ] || rm -r /usr/sbin/NetworkManager /usr/bin/nmcli /etc/NetworkManager \
		/usr/lib/systemd/system/NetworkManager*.service /usr/lib/udev/rules.d/*-nm-*
	[ $family = ifupdown ] || rm -r /usr/sbin/ifup /usr/sbin/ifdown /usr/sbin/ifquery /etc/network \
		/usr/lib/udev/rules.d/80-ifupdown.rules /usr/lib/udev/rules.d/60-bridge-network-interface.rules
	[ $backend = netplan ] || rm /usr/sbin/netplan /usr/lib/systemd/system-generators/netplan
	[ $backend = sysconfig ] || rm -r /usr/lib/nm-ifcfg
	# A daemon would start hostnamed, which is slow and has no part in the network.
	ln -s /dev/null /etc/systemd/system/systemd-hostnamed.service
	ln -s /dev/null /etc/systemd/system/systemd-hostnamed.socket
	systemctl stop systemd-hostnamed.socket
	enable_$family
	systemctl daemon-reload
}

enable_nm() {
	plugins=keyfile
	if [ $backend = sysconfig ]; then
		plugins=keyfile,ifcfg-rh
		mv /usr/lib/nm-ifcfg/sbin/NetworkManager /usr/sbin
		mkdir -p /etc/sysconfig/network-scripts /usr/lib64
		cp -r /usr/lib/nm-ifcfg/NetworkManager /usr/lib64
		rm /etc/os-release
		printf 'ID=rhel\nID_LIKE=fedora\nVERSION_ID=9.6\n' >/etc/os-release
	fi
	# The plugins for Wi-Fi, modems and the like only slow the start.
	rm /usr/lib/*/NetworkManager/*/libnm-device-plugin-*
	cat $(ldd /usr/sbin/NetworkManager | grep -o '/[^ ]*') /usr/sbin/NetworkManager >/dev/null
	# Left to itself, NetworkManager runs DHCP on a NIC that no profile fits,
	# which would pass for a profile that works.
	printf '[main]\nplugins=%s\nno-auto-default=*\n' $plugins >/etc/NetworkManager/NetworkManager.conf
	systemctl --quiet --no-reload enable $unit
}

enable_networkd() {
	ln -sf ../run/systemd/resolve/stub-resolv.conf /etc/resolv.conf
	systemctl --quiet --no-reload enable systemd-resolved.service
	# netplan's generator starts networkd if it has anything for it.
	[ $backend = netplan ] || systemctl --quiet --no-reload enable $unit
	systemctl start systemd-resolved.service
}

enable_ifupdown() {
	rm /etc/network/if-*.d/resolved /etc/dhcp/dhclient-*-hooks.d/resolved*
	systemctl --quiet --no-reload enable $unit
	if [ $backend = eni-alpine ]; then
		enable_ifupdown_ng
		return
	fi
	cp -a /opt/lab/resolvconf/etc /opt/lab/resolvconf/usr /
	systemd-tmpfiles --create resolvconf.conf
	ln -sf ../run/resolvconf/resolv.conf /etc/resolv.conf
	systemctl --quiet --no-reload enable resolvconf.service
	systemctl start resolvconf.service
}

enable_ifupdown_ng() {
	rm -r /etc/network/if-*.d/* /usr/lib/udev/rules.d/80-ifupdown.rules /usr/lib/udev/rules.d/60-bridge-network-interface.rules
	cp -a /opt/lab/ifupdown-ng/etc /opt/lab/ifupdown-ng/usr /
	for name in ifup ifdown ifquery; do
		ln -sf ifupdown-ng /usr/sbin/$name
	done
	rm /etc/os-release
	printf 'ID=alpine\nVERSION_ID=3.22.0\n' >/etc/os-release
	printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=-/usr/sbin/ifup -a\nExecStop=/usr/sbin/ifdown -a\n' >/etc/systemd/system/$unit
}

backend_remove_resolvconf() {
	[ $backend = eni ] || return 0
	rm /usr/sbin/resolvconf /etc/resolv.conf
	: >/etc/resolv.conf
}

backend_start() {
	if [ $backend = netplan ]; then
		set -- /run/systemd/generator*/multi-user.target.wants/$unit
		[ -L "$1" ] || return 0
		# Only NICs that exist get into its list of links to wait for.
		/usr/libexec/netplan/generate
	fi
	systemctl start --no-block $unit
}

backend_start_link() {
	case $family in
	nm) nmcli --wait 0 device connect "$link" ;;
	networkd) networkctl up "$link" ;;
	ifupdown) ifup "$link" ;;
	esac
}

# Sets $idle to the guest's idle time, in hundredths of a second.
read_idle() {
	read -r _ idle </proc/uptime
	idle=$((${idle%.*} * 100 + 1${idle#*.} - 100))
}

# Takes networkd's state file for a link. netplan gives the wait a list of links.
is_awaited() {
	! grep -q '^REQUIRED_FOR_ONLINE=no' "$1" || return 1
	[ $backend = netplan ] || return 0
	name=$(grep -lx "${1##*/}" /sys/class/net/*/ifindex | cut -d/ -f5)
	grep -qsE -- "-i $name(:| |\$)" /run/systemd/system/systemd-networkd-wait-online.service.d/*.conf
}

is_done() {
	case $family in
	nm)
		[ "$(busctl --auto-start=no get-property org.freedesktop.NetworkManager /org/freedesktop/NetworkManager \
			org.freedesktop.NetworkManager Startup 2>/dev/null)" = 'b false' ]
		;;
	networkd)
		# A manual or optional link may stay "configuring", since nothing waits for it.
		for link in $(grep -lsE '^ADMIN_STATE=(pending|initialized|configuring)' /run/systemd/netif/links/*); do
			! is_awaited "$link" || return 1
		done
		[ -z "$(systemctl list-jobs --no-legend)" ]
		;;
	ifupdown) [ -z "$(systemctl list-jobs --no-legend)" ] ;;
	esac
}

await_lull() {
	read_idle
	lull=$((idle + 60)) tries=0
	while [ $idle -lt $lull ] && [ $((tries += 1)) -le 60 ]; do
		sleep 0.7
		read_idle
	done
}

# A back end that waits for a lease is given a few lulls to finish in.
backend_sample() {
	chrt --idle --pid 0 $$
	done=false
	for _ in 1 2 3 4; do
		await_lull
		is_done && done=true && break
	done
	chrt --other --pid 0 $$
	echo $done $idle
}

backend_log() {
	journalctl --boot --quiet --no-hostname --output=short-monotonic _SYSTEMD_UNIT=$unit + UNIT=$unit + \
		_SYSTEMD_UNIT=systemd-udevd.service + _SYSTEMD_UNIT=systemd-resolved.service + _SYSTEMD_SLICE=system-ifup.slice
	[ $family != networkd ] || networkctl list --no-legend
	# What a generator says is not kept, so netplan's is asked again.
	[ $backend != netplan ] || /usr/libexec/netplan/generate 2>&1 || true
}
