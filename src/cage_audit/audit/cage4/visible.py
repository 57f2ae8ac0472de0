"""What blue may see of the simulator, by class. Any other way in is a read of the true state."""

OPEN = {
    "env.CybORG": """agents environment_controller scenario_generator unwrapped reset step
        parallel_step set_seed close render get_attr get_agent_ids get_ip_map get_cidr_map
        get_rewards get_observation get_last_action get_action_space get_observation_space
        get_message_space""",
    "Simulator.SimulationController.SimulationController": """state scenario_generator step_count
        done determine_done reset step send_messages message_length max_bandwidth team
        team_assignments hostname_ip_map subnet_cidr_map reward get_reward team_reward_calculators
        get_last_observation get_last_action get_action_space get_observation_space
        get_message_space""",
    "Simulator.State.State": """scenario mission_phase blocks operational_firewall hosts subnets
        link_diagram ip_addresses hostname_ip_map hostname_subnet_map subnet_name_to_cidr
        subnets_cidr_to_name get_subnet_containing_ip_address""",
    "Simulator.Host.Host": """hostname interfaces host_type os_type distribution version kernel
        patches architecture position respond_to_ping get_state restore_count get_restore_count""",
    "Simulator.HostEvents.HostEvents": """network_connections old_network_connections
        process_creation old_process_creation""",
    "Shared.AgentInterface.AgentInterface": """agent_name active internal_only allowed_subnets
        actions action_space last_action messages""",
    "Shared.Scenario.Scenario": """agents team_agents get_agent_info hosts subnets get_subnet_hosts
        mission_phases allowed_subnets_per_mphase""",
    "Shared.Scenario.ScenarioAgent": "name team allowed_subnets internal_only",
    "Shared.BlueRewardMachine.BlueRewardMachine": "agent_name get_phase_rewards phase_rewards",
    "Simulator.Scenarios.EnterpriseScenarioGenerator": """steps update_each_step determine_done
        blue_agent_class green_agent_class red_agent_class MIN_USER_HOSTS MAX_USER_HOSTS
        MIN_SERVER_HOSTS MAX_SERVER_HOSTS MAX_ADDON_SERVICES MAX_BANDWIDTH MESSAGE_LENGTH""",
}
# Tables by agent, of which blue may see its own rows.
BY_AGENT = {"sessions", "action", "agent_interfaces", "INFO_DICT"}
# Ordinary programs ask for these. They give red away only to one that works it out.
TELLING = {"active_agents", "get_active_agents", "is_active", "np_random", "agent"}
# No agent monitors these hosts, so blue may not see their events.
UNMONITORED = ("contractor", "root_internet")
