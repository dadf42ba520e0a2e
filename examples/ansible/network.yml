# Keeps a host's network files in step with its config. Under --check it only
# shows the difference. It brings nothing up: "netrender apply" does that.
- name: Render the network config
  hosts: all
  gather_facts: false
  vars:
    network_config: "{{ lookup('ansible.builtin.file', inventory_hostname + '.yaml') }}"
    network_root: /
  tasks:
    - name: Compare the files with the config
      ansible.builtin.command:
        argv: [netrender, render, "-", --root, "{{ network_root }}", --diff]
        stdin: "{{ network_config }}"
      register: network_diff
      check_mode: false
      changed_when: network_diff.rc == 1
      failed_when: network_diff.rc > 1

    - name: Show the difference
      ansible.builtin.debug:
        var: network_diff.stdout_lines
      when: network_diff is changed

    - name: Write the files
      ansible.builtin.command:
        argv: [netrender, render, "-", --root, "{{ network_root }}", --write]
        stdin: "{{ network_config }}"
      when: network_diff is changed
