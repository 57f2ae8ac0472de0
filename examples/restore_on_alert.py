NAME = "Restore on alert"


def act(agent, observation, info):
    zones = observation[1:-32].reshape(-1, 59)  # between the phase and the messages
    alerts = zones[:, 27:43].ravel()  # the hosts that show a suspicious process
    if not alerts.any():
        return None  # Sleep
    first_restore = 2 * len(alerts) + 1  # after each host's Analyse, Monitor, and each Remove
    return first_restore + alerts.argmax()
