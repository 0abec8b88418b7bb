def may_enter(user):
    return user.active and not user.locked
