  # What a recording cannot know. It continues the draft, whose last key is buy.
  outcomes:
    - {is: won, status: 302, header: {Location: "^/orders/"}}
    - {is: sold_out, status: 302, header: {Location: "^/cart$"}}
    - {is: duplicate, status: 302, header: {Location: "^/account$"}}

sale: {stock: 10}
setup: /usr/bin/python3 shop.py reset "$SECKILL_STOCK"    # also writes users.csv

audit:
  orders: {db: "sqlite:shop.db", sql: "SELECT id AS order_id, user_id FROM shop_order"}
  stock: {db: {db: "sqlite:shop.db", sql: "SELECT stock FROM shop_product"}}
